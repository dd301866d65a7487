import json

import pytest

from nearkin.inputs.errors import InputError


def page(*ids, key="tickets", **around):
    return json.dumps({key: [{"id": n, "subject": f"s{n}"} for n in ids]} | around)


@pytest.mark.parametrize(
    ("around", "said"),
    [
        ({"isLast": False}, "'isLast'"),
        ({"next_page": "https://example.com/2"}, "'next_page'"),
        ({"nextPageToken": "abc"}, "'nextPageToken'"),
        ({"end_of_stream": False}, "'end_of_stream'"),
        ({"meta": {"has_more": True}}, "'meta.has_more'"),
        ({"pageInfo": {"hasNextPage": True}}, "'pageInfo.hasNextPage'"),
        ({"@odata.nextLink": "https://example.com/2"}, "'@odata.nextLink'"),
        ({"paging": {"next": {"after": "2"}}}, "'paging.next.after'"),
        ({"page": 1, "total_pages": 2}, "'total_pages'"),
        ({"total": 3}, "hold 2 records"),
        ({"total_count": 3, "next_page": None}, "total as 3"),
        ({"total": {"value": 3}}, "total as 3"),
        ({"isLast": True, "total": 2}, None),
        ({"next_page": None, "count": 2}, None),
        ({"next_page": "https://example.com/2", "end_of_stream": True}, None),
        ({"meta": {"has_more": False, "after_cursor": "x"}, "links": {"next": "https://example.com/2"}}, None),
        ({"page": 2, "total_pages": 2}, None),
        ({"groups": [{"total": 9, "next": "x"}]}, None),
    ],
)
def test_a_page_says_whether_more_follow(staging, save, around, said):
    with staging(save(page(1, 2, **around))) as staged:
        assert said in staged.partial if said else staged.partial is None


def test_only_the_last_page_decides_and_all_rows_count(staging, save):
    pages = [page(n, total=10, isLast=n == 10) for n in range(1, 11)]
    files = [save(content, f"pages/page{n}.json") for n, content in enumerate(pages, 1)]
    for sources in (files, [files[0].parent], [save("\n".join(pages))]):
        with staging(*sources) as staged:
            assert staged.partial is None
    with staging(*files[:-1]) as staged:
        assert "page9.json says in 'isLast'" in staged.partial
    with staging(files[0], *files[:4], *files[5:]) as staged:
        assert "hold 9 records" in staged.partial


def test_an_empty_last_page_ends_an_export_but_is_none_by_itself(staging, save):
    first, last = save(page(1, next_page="2"), "1.json"), save(page(next_page=None), "2.json")
    with staging(first, last) as staged:
        assert (staged.count, staged.partial) == (1, None)
    with pytest.raises(InputError, match="holds no documents"), staging(last):
        pass


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ("id,text\n1,a\n2,The prin", ("2", "text", "The prin")),
        ('id,text\n1,a\n2,It is 5"', ("2", "text", 'It is 5"')),
        ("id,text,Answer\n1,a,b\n2,c,", ("2", "answer", "")),
        ("id,text,Queue\n1,a,mail\n2,c,net", ("2", "metadata.queue", "net")),
        ("text,id\na,1\nb,2", ("2", "id", "2")),
        ("id,text\n1,a\n2,The prin\n", None),
        ("id,text\r1,a\r2,The prin\r", None),
        ('id,text\n1,a\n2,"The prin"', None),
        ('id,text\n1,a\n2,"The ""prin"""', None),
    ],
)
def test_a_last_cell_that_nothing_ends_is_marked(staging, save, content, cell):
    path = save(content)
    with staging(path) as staged:
        assert staged.unterminated == ([(*cell, f"{path}, line 3")] if cell else [])


ROWS = [{"id": 1, "subject": "a", "status": "open"}, {"id": 2, "subject": "SCRUBBED", "status": "deleted"}]


@pytest.mark.parametrize(
    ("content", "deleted"),
    [
        (json.dumps({"tickets": ROWS}), True),
        ("\n".join(json.dumps(row | {"via": {"channel": "web"}}) for row in ROWS), True),
        (json.dumps([row | {"url": "https://example.zendesk.com/api/v2/tickets/1.json"} for row in ROWS]), True),
        ("Id,Subject,Status,Via\n1,a,Open,Mail\n2,b,Deleted,Mail\n", True),
        ("id,subject,status\n1,a,open\n2,b,deleted\n", False),
        (json.dumps({"posts": ROWS}), False),
    ],
)
def test_only_zendesk_marks_a_deletion_with_a_status(staging, save, content, deleted):
    live = ["1"] if deleted else ["1", "2"]
    with staging(save(content)) as staged:
        assert [incoming.document.id for batch in staged.batches() for incoming in batch] == live
        assert list(staged.deletions()) == ([["2"]] if deleted else [])
        assert (staged.count, staged.has(["1", "2"])) == (len(live), set(live))


def test_the_last_row_says_whether_a_ticket_is_deleted(staging, save):
    later = [ROWS[0] | {"status": "deleted"}, ROWS[1] | {"status": "open"}]
    with staging(save(json.dumps({"tickets": ROWS + later}))) as staged:
        assert (list(staged.deletions()), staged.has(["1", "2"]), staged.count) == ([["1"]], {"2"}, 1)

import os
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nearkin.inputs.errors import InputError
from nearkin.inputs.options import InputOptions
from nearkin.inputs.staging import stage


def test_one_question_with_different_answers_is_kept_once_for_each(staging, save):
    filler = "".join(f"q{n},a\n" for n in range(1_500))
    with staging(save(f"question,answer\nHow?,first\n{filler}How?,second\nHow?,\nHow?,first\n")) as staged:
        *_, last = batches = list(staged.batches())
    assert sum(map(len, batches)) == staged.count == 1_502
    assert [(each.document.answer, each.shared_id) for each in last[-3:]] == [
        ("a", False),
        ("second", True),
        ("first", True),
    ]


def test_a_copy_goes_by_the_name_that_the_user_knows(save, tmp_path):
    path = str(save("# Printers\n\nTray two jams.", "upload-1"))
    with stage([path], InputOptions(), tmp_path / "scratch", names={path: "guide.md"}) as staged:
        ((incoming,),) = staged.batches()
    assert (staged.readings[0].source, *incoming.document[:2]) == ("guide.md", "guide.md", "Printers")


def test_the_last_row_of_an_id_stands_and_a_difference_is_reported(read):
    found = read("id,text\n1,a\n2,b\n" + "".join(f"n{n},x\n" for n in range(1_500)) + "1,c\n2,b\n")
    assert [document[:3:2] for document in found.documents[-2:]] == [("1", "c"), ("2", "b")]
    assert len(found.documents) == 1_502
    assert found.readings[0].repeated_ids == [{"id": "1", "skipped": "line 2", "kept": "line 1504"}]
    assert "skipped line 3: the same as line 1505" in found.report


def test_a_guessed_id_that_mostly_repeats_is_refused(read, refusal):
    content = "Nr,text\n" + "".join(f"{n % 2},t{n}\n" for n in range(10))
    assert "in 8 of 10 rows, 'Nr' is repeated" in refusal(content)
    assert len(read(content, id_field="").documents) == 10
    assert read(content, id_field="Nr").column("text") == ["t8", "t9"]


def test_row_numbers_that_restart_in_each_file_are_refused_as_ids(staging, save):
    files = [save("Nr,text\n" + "".join(f"{n},{name}{n}\n" for n in range(5)), f"{name}.csv") for name in "ab"]
    with pytest.raises(InputError, match="in 5 of 5 rows"), staging(*files):
        pass


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("id,title,status\n1,new,\n", {"title", "metadata.status"}),
        ('{"id": 1, "subject": "new"}', {"title"}),
        ('{"id": 1, "title": "new"}', None),
    ],
)
def test_a_table_changes_only_its_columns_and_a_document_replaces(staging, save, content, columns):
    with staging(save(content)) as staged:
        ((incoming,),) = staged.batches()
    assert incoming.columns == columns


def test_ids_of_skipped_rows_count_as_present(staging, save):
    with staging(save("id,text,date\n1,a,\n2,,\n3,c,soon\n"), skip_bad_rows=True) as staged:
        assert (staged.has(["1", "2", "3", "4", "01"]), staged.complete) == ({"1", "2", "3"}, True)
    with staging(save("id,text,date\n1,a,\n2\n"), skip_bad_rows=True) as staged:
        assert not staged.complete


def test_several_files_are_one_import_as_old_as_the_oldest(staging, save):
    first, second = save("id,text\n1,a\n2,b\n", "a.csv"), save('{"id": 1, "text": "c"}', "b.jsonl")
    os.utime(first, (1_000, 1_000))
    with staging(first, second) as staged:
        assert [incoming.document.text for batch in staged.batches() for incoming in batch] == ["b", "c"]
        assert staged.readings[0].repeated_ids[0]["kept"] == f"{second}, line 1"
        assert staged.modified == 1_000


def test_no_scratch_file_is_left_after_a_refusal(staging, save, tmp_path):
    with pytest.raises(InputError), staging(save("id,text\n1,a\n2\n")):
        pass
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    ("start", "row", "end"), [("id,text\n", "{},{}\n", ""), ('{"a":[', '{{"id":{},"text":"{}"}},', "{}]}")]
)
def test_memory_does_not_grow_with_the_file(staging, save, start, row, end):
    def peak(rows):
        path = save(start + "".join(row.format(n, "word " * 2_000) for n in range(rows)) + end)
        tracemalloc.start()
        with staging(path, encoding="utf-8") as staged:
            assert sum(map(len, staged.batches())) == rows
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2_000) < 1.5 * peak(400)


@settings(
    derandomize=True, max_examples=300, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.data())
def test_a_damaged_file_gives_documents_or_a_message_and_never_a_crash(read, exports, data):
    path = data.draw(st.sampled_from(sorted(exports.rglob("[a-z]*.*"))))
    content = bytearray(path.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 30))] = data.draw(st.binary(max_size=4))
    with suppress(InputError):
        found = read(bytes(content), path.name, skip_bad_rows=data.draw(st.booleans()))
        assert all(document.title or document.text for document in found.documents)

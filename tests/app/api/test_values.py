import pytest

from nearkin.errors import UsageError
from nearkin.operations import values
from nearkin.schemas.values import ValuesRequest
from tests.harness.site import ids


def commonest(site, **request):
    return values.commonest(site.database, site.collection(), ValuesRequest(**request))


def counts(found):
    return [(each.value, each.documents) for each in found.values]


def test_each_listed_value_is_a_filter_for_just_that_many_documents(site):
    held = ["VPN", "VPN", ["VPN", "Wi-Fi", "VPN"], 7, "7", 7.0, 1.5, True, 2**60 + 1, None, " ", {"a": 1}, "x" * 201]
    site.add([{"id": n, "text": "kettle", "metadata": {"My Tag": value}} for n, value in enumerate(held)])
    site.add([{"id": "other", "text": "kettle", "metadata": {"my_tag": "elsewhere"}}], "other")
    found = commonest(site, key="metadata.My Tag")
    assert counts(found) == [("7", 3), ("VPN", 3), ("1.5", 1), (str(2**60 + 1), 1), ("Wi-Fi", 1), ("true", 1)]
    assert (found.distinct, found.examined, found.documents) == (6, 13, 13)
    for value, documents in counts(found):
        assert len(ids(site.similar(text="kettle", filter={"my_tag": value}))) == documents


def test_a_prefix_matches_the_start_of_any_word_in_any_case(sqlite_site):
    queues = ["Сеть и связь", "Связисты", "Связисты", "it_network", "Subnet", "C++ (build)"]
    sqlite_site.add([{"id": n, "text": "kettle", "metadata": {"queue": queue}} for n, queue in enumerate(queues)])
    assert counts(commonest(sqlite_site, key="queue", prefix="СВЯЗ")) == [("Связисты", 2), ("Сеть и связь", 1)]
    assert counts(commonest(sqlite_site, key="queue", prefix="net")) == [("it_network", 1)]
    assert counts(commonest(sqlite_site, key="queue", prefix="c++ (")) == [("C++ (build)", 1)]
    first = commonest(sqlite_site, key="queue", limit=1)
    assert (counts(first), first.distinct) == ([("Связисты", 2)], 5)
    with pytest.raises(UsageError, match=r"'colour'\. The keys are: queue"):
        commonest(sqlite_site, key="colour")


def test_a_large_sorted_collection_is_sampled_evenly_despite_gaps(site, monkeypatch):
    for text in ("first version", "second version"):
        site.add([{"id": n, "text": text, "metadata": {"part": n // 500}} for n in range(2000)])
    assert counts(commonest(site, key="part")) == [(part, 500) for part in "0123"]
    monkeypatch.setattr(values, "MAX_EXAMINED", 400)
    found = commonest(site, key="part")
    assert (found.examined, found.documents, found.distinct) == (400, 2000, 4)
    assert all(50 <= each.documents <= 150 for each in found.values)

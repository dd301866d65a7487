import re
import tarfile
from pathlib import Path

import pytest

from nearkin.errors import UsageError
from nearkin.store import jobs
from nearkin_engine.errors import InvalidOptionError
from tests.harness.site import ids

DOCUMENTS = [
    {"id": "en", "text": "The VPN drops with error 809"},
    {"id": "ru", "text": "VPN отключается с ошибкой 809"},
    {"id": "lt", "text": "Kodėl VPN atsijungia su klaida 809"},
]


def languages(site, **request):
    return {hit["id"]: hit["language"] for hit in site.similar(text="VPN 809", **request)["hits"]}


def test_hits_have_a_language_to_filter_on_before_a_build_in_it_and_after_it(sqlite_site):
    site = sqlite_site
    site.add(DOCUMENTS)
    for _ in range(2):
        assert languages(site) == languages(site, exact=True) == {"en": "en", "ru": "ru", "lt": "lt"}
        assert languages(site, filter={"language": "ru"}) == {"ru": "ru"}
        assert languages(site, filter={"language": {"not": ["ru", "en"]}}) == {"lt": "lt"}
        site.build()
    site.add([{"id": "de", "text": "Das VPN ist nicht da: 809"}, {"id": "none", "text": "809"}])
    assert languages(site, filter={"language": ["de", "en"]}) == {"de": "de", "en": "en"}
    assert languages(site, filter={"language": {"exists": False}}) == {"none": None}
    with pytest.raises(UsageError, match=r"filter\.language: give a two-letter code"):
        languages(site, filter={"language": "Russian"})


def test_a_metadata_key_of_that_name_keeps_its_meaning(sqlite_site):
    sqlite_site.add([DOCUMENTS[0] | {"metadata": {"language": "Python"}}, DOCUMENTS[1]])
    for key in ("language", "metadata.language"):
        assert languages(sqlite_site, filter={key: "Python"}) == {"en": "en"}
        assert languages(sqlite_site, filter={key: "ru"}) == {}


def test_a_build_of_format_1_gives_languages_too(sqlite_site):
    with tarfile.open(Path(__file__).parents[2] / "fixtures" / "data-folder-0001-1.tar.xz") as archive:
        archive.extractall(sqlite_site.folder, filter="data")
    hits = sqlite_site.similar(id="T-1", k=100)["hits"]
    russian = [hit["id"] for hit in hits if re.search("[а-я]", hit["snippet"])]
    assert russian == [hit["id"] for hit in hits if hit["language"] == "ru"] != []
    assert ids(sqlite_site.similar(id="T-1", k=100, filter={"language": "ru"})) == russian


def test_a_build_is_refused_if_its_options_and_the_remembered_ones_are_impossible_together(sqlite_site):
    site = sqlite_site
    site.add(DOCUMENTS)
    site.build(dense_weight=0, subword_weight=0)
    for options in ({"language": "xx"}, {"lexical_weight": 0}, {"ann": "qdrant"}):
        with pytest.raises(InvalidOptionError):
            jobs.enqueue(site.database, site.collection().id, options)

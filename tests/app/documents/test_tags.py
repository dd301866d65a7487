import pytest

from nearkin.documents.tags import with_tags


@pytest.mark.parametrize("cell", ["hardware, not urgent", "hardware;not urgent", "['hardware', 'not urgent']"])
def test_a_cell_of_tags_is_itself_and_each_tag(cell):
    assert with_tags("tags", {"tags": cell}) == [cell, "hardware", "not urgent"]


def test_only_zendesk_separates_tags_with_spaces():
    assert with_tags("tags", {"tags": "not urgent"}) == "not urgent"
    assert with_tags("tags", {"tags": "vpn vip", "via": "Mail"}) == ["vpn vip", "vpn", "vip"]


def test_other_keys_and_lists_are_left_whole():
    assert with_tags("city", {"city": "Paris, Texas"}) == "Paris, Texas"
    assert with_tags("tags", {"tags": ["Paris, Texas"]}) == ["Paris, Texas"]

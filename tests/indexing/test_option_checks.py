import sys

import pytest

from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.option_checks import check_options
from nearkin_engine.options import BuildOptions

NO_OWN_WEIGHT = {"dense_weight": 0, "lexical_weight": 0, "subword_weight": 0}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"language": "xx"}, "no language 'xx'"),
        ({"pretrained_weight": 0.5}, "no model"),
        (NO_OWN_WEIGHT, "all zero"),
        (NO_OWN_WEIGHT | {"encoder": "auto", "pretrained_weight": 0}, "all zero"),
        ({"normalizer": "mystem"}, "none was named"),
        ({"normalizer": "mystem", "mystem_binary": __file__}, "not a program"),
    ],
)
def test_impossible_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(InvalidOptionError, match=cause):
        check_options(BuildOptions(**options))


def test_possible_options_pass():
    for options in (
        {},
        {"language": "lv", "dense_weight": 0, "pretrained_weight": 0},
        NO_OWN_WEIGHT | {"encoder": "auto"},
        {"normalizer": "mystem", "mystem_binary": sys.executable},
    ):
        assert check_options(BuildOptions(**options)) is None

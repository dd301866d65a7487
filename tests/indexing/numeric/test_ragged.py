import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.numeric.arrays import Strings, map_arrays, offsets_of, save_arrays
from nearkin_engine.numeric.hashtable import MISSING, look_up, make_table
from nearkin_engine.numeric.ragged import join_runs, take_runs

quick = settings(max_examples=60, deadline=None, derandomize=True)


def ragged(rows):
    return offsets_of([len(row) for row in rows]), np.array([value for row in rows for value in row], np.int16)


@quick
@given(st.lists(st.lists(st.integers(-99, 99), max_size=5), min_size=1, max_size=8), st.data())
def test_taking_and_joining_runs_agree_with_lists(rows, data):
    chosen = data.draw(st.lists(st.integers(0, len(rows) - 1), max_size=8))
    joined = join_runs([ragged(rows), take_runs(np.array(chosen, np.int64), *ragged(rows))])
    assert [part.tolist() for part in joined] == [part.tolist() for part in ragged(rows + [rows[i] for i in chosen])]


@quick
@given(st.dictionaries(st.integers(0, 2**64 - 1), st.integers(0, 2**32)), st.lists(st.integers(0, 2**64 - 1)))
def test_the_hash_table_agrees_with_a_dictionary(items, others):
    table = make_table(np.array(list(items), np.uint64), np.array(list(items.values()), np.int64))
    keys = [*items, *others]
    assert look_up(table, np.array(keys, np.uint64)).tolist() == [items.get(key, MISSING) for key in keys]


def test_saved_arrays_come_back_whole(tmp_path):
    words = Strings.of(["ёж", "", "ąžuolas"])
    arrays = {
        "utf8": words.utf8,
        "offsets": words.offsets,
        "empty": np.zeros((3, 0), "i1"),
        "odd": np.eye(3, dtype="f4").T,
    }
    save_arrays(tmp_path / "file", arrays)
    mapped = map_arrays(tmp_path / "file")
    assert {name: array.tolist() for name, array in mapped.items()} == {n: a.tolist() for n, a in arrays.items()}
    assert Strings(mapped["utf8"], mapped["offsets"]).take(np.array([2, 0, 1])) == ["ąžuolas", "ёж", ""]

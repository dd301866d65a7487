import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.numeric.bits import among, append_members, bits_of, count_of, put, uniform
from nearkin_engine.numeric.heap import floor_of

quick = settings(max_examples=100, deadline=None, derandomize=True)


@quick
@given(st.integers(1, 300), st.booleans(), st.data())
def test_bits_agree_with_a_set(size, start, data):
    numbers = st.integers(0, size - 1)
    changed, asked = data.draw(st.lists(numbers)), data.draw(st.lists(st.integers(-1, size - 1)))
    first, end = sorted(data.draw(st.tuples(numbers, st.integers(0, size))))
    bits = uniform(size, start)
    put(bits, np.array(changed, np.int32), not start)
    expected = set(range(size)) - set(changed) if start else set(changed)
    assert count_of(bits) == len(expected)
    assert bits.tolist() == bits_of(np.isin(np.arange(size), list(expected))).tolist()
    assert among(bits, np.array(asked, np.int64)).tolist() == [number for number in asked if number in expected]
    members = np.empty(size + 1, np.int64)
    assert members[: append_members(bits, first, end, members, 0)].tolist() == sorted(expected & {*range(first, end)})


@quick
@given(st.integers(1, 2000), st.integers(0, 99))
def test_the_floor_lets_about_the_wanted_number_through(wanted, seed):
    values = np.random.default_rng(seed).permutation(np.arange(-5000, 15_000, dtype=np.float32))
    reached = int((values >= floor_of(values, wanted)).sum())
    assert reached == wanted if wanted < 96 else wanted / 2 < reached < wanted * 2

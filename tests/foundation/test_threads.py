from hypothesis import given
from hypothesis import strategies as st

from silversmith.threads import map_threads, run_slabs


@given(st.integers(0, 100), st.integers(1, 60))
def test_slabs_cover_the_range_once(length, grain):
    slabs = run_slabs(range, length, grain=grain)
    assert [index for slab in slabs for index in slab] == list(range(length))


def test_work_on_the_pool_may_use_the_pool():
    assert map_threads(lambda n: sum(map_threads(abs, range(n))), range(5)) == [0, 0, 1, 3, 6]

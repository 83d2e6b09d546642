"""A number that is typed into a form."""

import pytest

from silversmith.errors import InputError
from silversmith.io.numbers import typed_number


@pytest.mark.parametrize(
    ("typed", "meant"), [("2.5", 2.5), (" 2,5 ", 2.5), ("0,625", 0.625), ("−1024", -1024)]
)
def test_either_decimal_mark_is_understood(typed, meant):
    assert typed_number(typed) == meant


@pytest.mark.parametrize(("typed", "cause"), [("-1,000", "thousands"), ("two", "not a number")])
def test_what_is_unclear_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        typed_number(typed)

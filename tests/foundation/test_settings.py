import pickle

import numpy as np
import pytest

from silversmith.errors import AmbiguousInputError, InputError
from silversmith.settings import Choice, Flag, Integer, Number

WIDTH = Number("width", "Width", "", default=2, minimum=0, maximum=8)
COUNT = Integer("count", "Count", "", default=2, minimum=1, maximum=8)
MODE = Choice("mode", "Mode", "", default="ct", options={"ct": "CT", 26: "In 3D"})
QUICK = Flag("quick", "Quick", "", default=False)


@pytest.mark.parametrize(
    ("setting", "given", "value"),
    [(WIDTH, np.float32(8), 8.0), (COUNT, 3.0, 3), (MODE, "CT", "ct"), (MODE, "26", 26)],
)
def test_values_become_the_settings_type(setting, given, value):
    assert setting.check(given) == value
    assert type(setting.check(given)) is type(value)


@pytest.mark.parametrize(
    ("setting", "given"),
    [
        (WIDTH, 9),
        (WIDTH, np.nan),
        (WIDTH, "2"),
        (COUNT, 1.5),
        (COUNT, True),
        (MODE, 8),
        (QUICK, "no"),
    ],
)
def test_a_refusal_names_the_setting(setting, given):
    with pytest.raises(InputError, match=f"^{setting.name} is"):
        setting.check(given)


def test_an_ambiguity_crosses_processes_whole():
    error = pickle.loads(pickle.dumps(AmbiguousInputError("Which?", option="a", choices={"A": 1})))
    assert (str(error), error.option, error.choices) == ("Which?", "a", {"A": 1})

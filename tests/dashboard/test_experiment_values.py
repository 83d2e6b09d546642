import pytest

from silversmith.errors import InputError
from silversmith.experiments.installed import BUILT_IN
from silversmith.experiments.settings import START_RULE, UNCONVERGED
from silversmith.segmentation.settings import ITERATIONS, SMOOTHING
from silversmith_dashboard.pages.experiments.values import parse, suggested, written


@pytest.mark.parametrize(
    ("setting", "typed", "values"),
    [
        (SMOOTHING, " 0.5,1;2\u00a04, ", [0.5, 1, 2, 4]),
        (SMOOTHING, "", []),
        (ITERATIONS, "1,2,4", [1, 2, 4]),
        (UNCONVERGED, "Yes off", [True, False]),
        (START_RULE, "Inside, none", ["inside", "none"]),
    ],
)
def test_values_are_read_as_people_type_them(setting, typed, values):
    assert parse(setting, typed) == values


@pytest.mark.parametrize("typed", ["0,5", "0,5; 1,5", "0.1; 1,5", "nan", "-1", "1-4", "two"])
def test_what_is_unclear_or_out_of_bounds_is_refused(typed):
    with pytest.raises(InputError):
        parse(SMOOTHING, typed)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_first_grid_of_a_built_in_segmenter_is_a_valid_sweep(name):
    setting = BUILT_IN[name][1][0]
    grid = parse(setting, written(suggested(setting)))
    assert setting.default in grid
    assert len(grid) > 3

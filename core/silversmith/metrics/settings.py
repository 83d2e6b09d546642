"""The settings of comparisons."""

from silversmith.settings import Choice, Number

TOLERANCE = Number(
    "tolerance",
    "Surface tolerance",
    "Surface Dice counts surface voxels this near the other surface, in mm (px for pictures).",
    default=1.0,
    minimum=0,
    maximum=1000,
    step=0.5,
    symbol="τ",
)
DRAWN = Choice(
    "drawn",
    "Drawn part",
    "Where a reference or rater counts as having drawn: on the time points that hold something, "
    "only on the slices that hold something, or everywhere.",
    default="phases",
    options={
        "phases": "Time points that hold something",
        "slices": "Slices that hold something",
        "all": "Everywhere",
    },
)

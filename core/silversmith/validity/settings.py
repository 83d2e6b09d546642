"""The settings of the split test."""

from silversmith.settings import Choice, Integer

SPLITS = Integer(
    "splits",
    "Splits",
    "How often the labelled images are split in two. The figures are means over the splits.",
    default=4,
    minimum=1,
    maximum=100,
)
DRAWS = Integer(
    "draws",
    "Images per split",
    "How many silver standards each split draws, rounded up so that each shape is used as often.",
    default=12,
    minimum=1,
    maximum=1000,
)
CASES: Choice[str] = Choice(
    "cases",
    "Test on",
    "Whether segmenters get single slices or whole volumes. Volumes take longer, and need two.",
    default="slices",
    options={"slices": "Slices", "volumes": "Volumes"},
)

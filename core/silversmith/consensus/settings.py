"""The settings of a consensus."""

from silversmith.settings import Choice, Integer, Number

METHOD = Choice(
    "method",
    "Method",
    "STAPLE weighs each rater by their estimated skill; a vote weighs all alike.",
    default="staple",
    options={"staple": "STAPLE", "vote": "Majority vote"},
)
REGION = Choice(
    "region",
    "Region",
    "The voxels that take part: the whole image, the box round all raters' objects, or only "
    "those on which raters disagree. More background gives a larger consensus.",
    default="image",
    options={"image": "Whole image", "box": "Box round all raters", "disputed": "Disputed voxels"},
)
PRIOR = Number(
    "prior",
    "Prior",
    "The chance that a voxel of the region is object. Unless given, the raters' mean vote.",
    default=0.5,
    minimum=1e-9,
    maximum=1 - 1e-9,
    symbol="g",
)
TIES = Choice(
    "ties",
    "Ties",
    "Which of equally likely labels wins: the lowest (so background), the highest, or the one "
    "given by the first rater who gave one of them.",
    default="lowest",
    options={"lowest": "Lowest label", "highest": "Highest label", "first": "First rater"},
)
MAX_ITERATIONS = Integer(
    "max_iterations",
    "Iterations at most",
    "STAPLE stops here, and says so, if its rates still change.",
    default=5000,
    minimum=1,
    maximum=1_000_000,
)

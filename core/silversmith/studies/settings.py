"""Defaults and limits of a reader study."""

from silversmith.settings import Choice, Integer, Number

LAYOUT = Choice(
    "layout",
    "Layout",
    "In a crossover every reader uses every method; in parallel groups each uses one.",
    default="crossover",
    options={"crossover": "Crossover", "parallel": "Parallel groups"},
)
READERS = Integer(
    "readers",
    "Planned readers",
    "How many people will read. More can be invited later.",
    default=8,
    minimum=1,
    maximum=200,
)
WASHOUT = Number(
    "washout",
    "Washout",
    "How long a reader must wait before a session that shows the same cases again.",
    default=14.0,
    minimum=0,
    maximum=365,
    step=1,
    unit="days",
)
REPEATS = Integer(
    "repeats",
    "Cases read twice",
    "These are read again with each method, to measure how well readers agree with themselves.",
    default=0,
    minimum=0,
    maximum=2000,
)
SEED = Integer(
    "seed",
    "Seed",
    "The same seed gives the same order of methods and cases.",
    default=0,
    minimum=0,
    maximum=2**31 - 1,
)
MINUTES = Number(
    "minutes",
    "Minutes a trial",
    "Your estimate, used only to work out the workload.",
    default=5.0,
    minimum=0.1,
    maximum=600,
    step=0.5,
)
SILVER_CASES = Integer(
    "count",
    "Images",
    "How many images of the batch become cases.",
    default=5,
    minimum=1,
    maximum=200,
)
IDLE_THRESHOLD = Number(
    "idle_threshold",
    "Idle after",
    "Time counts as idle once the reader has touched neither mouse nor keys for this long.",
    default=30.0,
    minimum=2,
    maximum=600,
    step=1,
    unit="s",
)

TOOLS = {"contour": "Hand contouring", "watershed": "Watershed", "level_set": "Level set"}
"""The families of tools that an arm may allow, with their plain names."""

SCALE = range(11)
"""The answers to a question on a scale."""

HEARTBEAT_SECONDS = 5
"""How often an open reading page shows that it is still there."""

MOST_ARMS = 6
MOST_TRIALS = 10_000
"""For one reader."""
LONGEST_LABEL = 255
LONGEST_TEXT = 20_000

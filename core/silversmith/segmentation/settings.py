"""The settings of the segmenters and of the editor's tools."""

from silversmith.settings import Choice, Integer, Number

ITERATIONS = Integer(
    "iterations",
    "Smoothing steps",
    "How many steps of edge-preserving diffusion are taken.",
    default=8,
    minimum=0,
    maximum=200,
)
CONDUCTANCE = Number(
    "conductance",
    "Conductance",
    "Edges weaker than this share of the typical edge are smoothed away.",
    default=0.6,
    minimum=0.05,
    maximum=20,
    step=0.05,
    logarithmic=True,
)
TIME_STEP = Number(
    "time_step",
    "Time step",
    "How much each step smooths. A step that would be unstable is split.",
    default=0.12,
    symbol="Δt",
    minimum=0.001,
    maximum=1,
    step=0.005,
)
FLOOR = Number(
    "floor",
    "Edge floor",
    "Edges below this share of the strongest one count as flat.",
    default=0.001,
    symbol="l",
    minimum=0,
    maximum=1,
    step=0.001,
)
TREE_SETTINGS = (ITERATIONS, CONDUCTANCE, TIME_STEP, FLOOR)

PRESETS = {
    "tumor": {"iterations": 8, "conductance": 0.6, "time_step": 0.12},
    "cryosection": {"iterations": 10, "conductance": 1.0, "time_step": 0.12},
}
"""Table 1 of Cates et al."""

PRESET = Choice(
    "preset",
    "Preset",
    "The smoothing that Cates et al. chose for each kind of data.",
    default="tumor",
    options={"tumor": "Tumour MRI", "cryosection": "Colour cryosection"},
)

DEPTH = Number(
    "depth",
    "Depth",
    "Regions shallower than this share of the strongest edge are merged.",
    default=0.1,
    minimum=0,
    maximum=1,
    step=0.005,
)
WATERSHED_SETTINGS = (DEPTH, *TREE_SETTINGS)

"""The settings of the segmenters and of the editor's tools."""

from dataclasses import replace

from silversmith.settings import Choice, Flag, Integer, Number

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
    "The smoothing that Cates et al. chose for a tumour in MRI, and for colour cryosections.",
    default="tumor",
    options={"tumor": "Grey images", "cryosection": "Colour images"},
)

DEPTH = Number(
    "depth",
    "Depth",
    "Regions shallower than this share of the strongest edge are merged. At 0, a start takes the "
    "most distinct region round it.",
    default=0.0,
    minimum=0,
    maximum=1,
    step=0.005,
)
WATERSHED_SETTINGS = (DEPTH, *TREE_SETTINGS)

ERASE = Flag("erase", "Erase", "Take the voxels away instead of adding them.", default=False)

SMOOTHING = Number(
    "smoothing",
    "Smoothing",
    "The width of the Gaussian blur that is applied first, in steps of the finest spacing.",
    default=1.0,
    minimum=0,
    maximum=20,
    step=0.1,
)
LEVEL = Number(
    "level",
    "Level",
    "Where the threshold lies, from the background's mean (0) to the object's (1).",
    default=0.5,
    minimum=0,
    maximum=1,
)
THRESHOLD_SETTINGS = (LEVEL, SMOOTHING)

CURVATURE = Number(
    "curvature",
    "Curvature weight",
    "How much smoothness counts against intensity. More keeps the front out of narrow leaks.",
    default=0.3,
    minimum=0,
    maximum=0.95,
    step=0.05,
)
TOLERANCE = Number(
    "tolerance",
    "Window width",
    "The intensity window round the seeds, as a multiple of the one found automatically.",
    default=1.0,
    minimum=0.05,
    maximum=4,
    step=0.05,
)
REACH = Number(
    "reach",
    "Reach",
    "How far from its seeds the level set may grow, in mm, or in pixels without a calibration.",
    default=50,
    minimum=0.001,
    maximum=100_000,
    step=1,
)
# Without a reach to end it, a leak costs more than a rounded corner.
UNBOUNDED_CURVATURE = replace(CURVATURE, default=0.5)
LEVEL_SET_SETTINGS = (TOLERANCE, UNBOUNDED_CURVATURE)

PRESSURE = Number(
    "pressure",
    "Pressure",
    "How hard the balloon moves. It overruns edges below this share of the object's own.",
    default=0.25,
    minimum=0.01,
    maximum=2,
)
ATTRACTION = Number(
    "attraction",
    "Edge attraction",
    "How hard the strongest edges hold the balloon.",
    default=4.0,
    minimum=0,
    maximum=10,
    step=0.05,
)
SMOOTHNESS = Number(
    "smoothness",
    "Smoothness",
    "How much the balloon resists bending, in space and in time.",
    default=0.5,
    minimum=0.1,
    maximum=5,
    step=0.05,
)
EDGE_SCALE = Number(
    "scale",
    "Edge scale",
    "The width of the Gaussian blur at which edges are found, in steps of the finest spacing.",
    default=1.5,
    minimum=0.5,
    maximum=20,
    step=0.1,
)
MOST_STEPS = Integer(
    "most_steps",
    "Step limit",
    "After this many steps, a balloon that still moves is reported as not converged.",
    default=20_000,
    minimum=1,
    maximum=1_000_000,
)
BALLOON_SETTINGS = (PRESSURE, ATTRACTION, SMOOTHNESS, EDGE_SCALE)

"""The settings of an experiment."""

from dataclasses import replace

from silversmith.settings import Choice, Flag, Integer, Number
from silversmith.synthesis.settings import COUNT, W

MOST_TRIALS = 1_000_000
"""Images times settings in one plan."""

KIND: Choice[str] = Choice(
    "kind",
    "Images",
    "What the segmenters are scored on.",
    default="silver",
    options={"silver": "Silver standards", "real": "Real images with masks"},
)
SIDE = Integer(
    "size", "Size", "The length of an image along one axis.", default=256, minimum=1, maximum=8192
)
IMAGE_COUNT = replace(COUNT, default=40, help="How many silver standards every setting sees.")
MIX_SOURCES = Flag(
    "mix_sources",
    "Mix source scans",
    "Let one image combine tissue from all scans, as Lehmann et al. do. No scan is then held out.",
    default=False,
)

START_RULE: Choice[str] = Choice(
    "rule",
    "Start",
    "Where the one starting point that a segmenter is given lies.",
    default="inside",
    options={"inside": "Inside the object", "center": "Near the image centre", "none": "No start"},
)
JITTER = Number(
    "jitter",
    "Start jitter",
    "How far a start may stray: as a share of the way from the object's deepest point to its "
    "border, or from the image's centre halfway to its border.",
    default=0.5,
    minimum=0.1,
    maximum=1.0,
    step=0.05,
)

TIME_LIMIT = Number(
    "time_limit",
    "Time limit",
    "A segmenter that takes longer on one image has failed.",
    default=600.0,
    minimum=0.1,
    maximum=86_400.0,
    unit="s",
    logarithmic=True,
)
DICE_BELOW = Number(
    "dice_below",
    "Fails below Dice",
    "A result that overlaps the truth less than this has failed.",
    default=0.5,
    minimum=0.0,
    maximum=1.0,
    step=0.05,
)
UNCONVERGED = Flag(
    "unconverged",
    "Fails if not converged",
    "A segmenter that reports that it did not come to rest has failed.",
    default=True,
)

METRIC: Choice[str] = Choice(
    "metric",
    "Tune for",
    "The score by which settings are ranked.",
    default="dice",
    options={"dice": "Dice", "jaccard": "Jaccard", "surface_dice": "Surface Dice"},
)
MARGIN = Number(
    "margin",
    "Near-equal margin",
    "Settings whose mean score is this close to the best count as near-equal.",
    default=0.01,
    minimum=0.0,
    maximum=1.0,
    step=0.005,
)

CONTRAST = Number(
    "contrast",
    "Contrast",
    "A factor on the contrast between the object and its surroundings.",
    default=1.0,
    minimum=0.0,
    maximum=10.0,
)
NOISE = Number(
    "noise",
    "Noise",
    "A factor on the noise and fine texture.",
    default=1.0,
    minimum=0.0,
    maximum=20.0,
)
SIZE = Number(
    "size",
    "Object size",
    "A factor on the object's width and height.",
    default=1.0,
    minimum=0.1,
    maximum=4.0,
)
FACTORS = {setting.name: setting for setting in (CONTRAST, NOISE, W, SIZE)}
"""What a robustness curve can vary."""

FORMAT: Choice[str] = Choice(
    "format",
    "File format",
    "The format of the images that another program is given.",
    default="nii.gz",
    options={ending: ending for ending in ("nii.gz", "nii", "nrrd", "mha", "tif", "png", "npy")},
)

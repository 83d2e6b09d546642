"""The settings of silver standards."""

import math

from silversmith.settings import Choice, Flag, Integer, Number

MODEL: Choice[str | None] = Choice(
    "model",
    "Model",
    "How tissue is described. By default: profile where the library has outlines, else fourier.",
    default=None,
    options={None: "Automatic", "profile": "Profile", "fourier": "Two tissues (Lehmann et al.)"},
)
W = Number(
    "w",
    "Edge width",
    "Half the width of the transition at the border; 0 is a step. In the profile model, 2 keeps "
    "the edge as it was measured.",
    default=2.0,
    symbol="w",
    minimum=0.0,
    maximum=16.0,
    step=0.25,
    unit="px",
)
SIGMA = Number(
    "sigma",
    "Phase noise",
    "How far the texture's phases are disturbed: 0 keeps structures, π leaves only the spectrum.",
    default=math.pi / 10,
    symbol="σ",
    minimum=0.0,
    maximum=math.pi,
    step=math.pi / 100,
    unit="rad",
)
NEIGHBORHOOD: Choice[int | None] = Choice(
    "neighborhood",
    "Neighbourhood",
    "The axes that the transition crosses. By default: 26 in a volume, or 8 if slices are thick.",
    default=None,
    options={None: "Automatic", 8: "8: within slices", 26: "26: across slices", 80: "80: and time"},
)
MODALITY: Choice[str] = Choice(
    "modality",
    "Slices",
    "In the two-tissue model, ct draws one texture and mean for a volume, and mri for each slice.",
    default="ct",
    options={"ct": "All alike (CT)", "mri": "Each its own (MRI)"},
)
TEXTURE: Choice[str] = Choice(
    "texture",
    "Texture",
    "Quilting uses no Fourier transform, so it is fair to segmenters that work on frequencies.",
    default="fourier",
    options={"fourier": "Fourier", "quilt": "Quilted"},
)
ZONE = Flag(
    "zone",
    "Contour zone",
    "In the two-tissue model in 2D, give the border its own texture from the library's strips.",
    default=False,
)
OPTION_SETTINGS = (MODEL, W, SIGMA, NEIGHBORHOOD, MODALITY, TEXTURE, ZONE)

SEED = Integer(
    "seed",
    "Seed",
    "The same seed and settings give the same images.",
    default=0,
    minimum=0,
    maximum=2**32 - 1,
)
COUNT = Integer(
    "count", "Images", "How many silver standards to make.", default=10, minimum=1, maximum=100_000
)
FORMAT: Choice[str | None] = Choice(
    "format",
    "File format",
    "By default the commonest that loses nothing: PNG or TIFF for pictures, else NIfTI or NRRD.",
    default=None,
    options={None: "Automatic", "nii.gz": "NIfTI", "nrrd": "NRRD", "mha": "MetaImage"}
    | {"tif": "TIFF", "png": "PNG", "npy": "NumPy"},
)

PATCH_SIZE: Choice[int | None] = Choice(
    "patch_size",
    "Patch size",
    "The side of a patch in pixels. By default: the largest that suits the tissue.",
    default=None,
    options={None: "Automatic"} | {side: f"{side} px" for side in (4, 8, 16, 32, 64, 128, 256)},
)
PATCH_COUNT = Integer(
    "patch_count",
    "Patches",
    "How many patches to pick from each tissue of an image.",
    default=6,
    minimum=1,
    maximum=200,
)
H_IN = Integer(
    "h_in",
    "Depth inside",
    "How far a strip reaches into the object.",
    default=4,
    symbol="h_in",
    minimum=1,
    maximum=64,
    unit="px",
)
H_OUT = Integer(
    "h_out",
    "Depth outside",
    "How far a strip reaches out of the object.",
    default=4,
    symbol="h_out",
    minimum=1,
    maximum=64,
    unit="px",
)
STRIP_LENGTH: Choice[int] = Choice(
    "length",
    "Strip length",
    "How much of the outline one strip covers.",
    default=64,
    options={length: f"{length} px" for length in (16, 32, 64, 128, 256, 512)},
)

SHAPE: Choice[str] = Choice(
    "shape",
    "Shape",
    "A built-in shape. It has as many axes as its grid, and beats where there is time.",
    default="blob",
    options={
        "blob": "Blob",
        "ellipse": "Ellipse",
        "star": "Star",
        "ring": "Ring",
        "pair": "Two parts",
    },
)
SHIFT = Number(
    "shift",
    "Shift",
    "The largest random shift along x and y.",
    default=10.0,
    minimum=0.0,
    maximum=256.0,
    step=1.0,
    unit="px",
)
ROTATION = Number(
    "rotation",
    "Rotation",
    "The largest random rotation within the slice, either way.",
    default=90.0,
    minimum=0.0,
    maximum=180.0,
    step=1.0,
    unit="°",
)
SCALE_MIN = Number(
    "scale_min", "Smallest scale", "The least random scale.", default=0.7, minimum=0.1, maximum=1.0
)
SCALE_MAX = Number(
    "scale_max",
    "Largest scale",
    "The greatest random scale.",
    default=1.4,
    minimum=1.0,
    maximum=4.0,
)
DEFORMATION = Number(
    "deformation",
    "Deformation",
    "How far a smooth random warp moves the outline, as a share of the shape's radius.",
    default=0.0,
    minimum=0.0,
    maximum=0.25,
)
PLACEMENT_SETTINGS = (SHIFT, ROTATION, SCALE_MIN, SCALE_MAX, DEFORMATION)

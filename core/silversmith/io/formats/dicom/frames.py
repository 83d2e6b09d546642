"""Where and when each frame of a DICOM file was taken."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, config, dcmread
from pydicom.filereader import read_file_meta_info
from pydicom.tag import Tag
from pydicom.uid import (
    UID,
    DeflatedExplicitVRLittleEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)
from pydicom.valuerep import TM

from silversmith.errors import InputError
from silversmith.io.limits import MAX_BYTES, MAX_FILES, check_size

# Anonymisers write values that break the standard, and each warning would print one.
config.settings.reading_validation_mode = config.IGNORE

PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")

# No other element is kept, so names, dates and private fields never reach the program.
_ELEMENTS = """
    SOPClassUID SOPInstanceUID SeriesInstanceUID SeriesNumber SeriesDescription Modality ImageType
    InstanceNumber EchoNumbers AcquisitionNumber AcquisitionTime TriggerTime FrameTime
    FrameTimeVector FrameReferenceTime TemporalPositionIdentifier TemporalResolution
    ImagePositionPatient ImageOrientationPatient PixelSpacing ImagerPixelSpacing SliceThickness
    SpacingBetweenSlices GridFrameOffsetVector DetectorInformationSequence
    SequenceOfUltrasoundRegions SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence
    RescaleSlope RescaleIntercept DoseGridScaling ModalityLUTSequence
    SegmentationType SegmentSequence MaximumFractionalValue
    Rows Columns NumberOfFrames SamplesPerPixel PhotometricInterpretation PlanarConfiguration
    BitsAllocated BitsStored PixelRepresentation ExtendedOffsetTable ExtendedOffsetTableLengths
"""
_PALETTE = [
    f"{kind}{colour}PaletteColorLookupTable{part}"
    for colour in ("Red", "Green", "Blue")
    for kind, part in (("", "Descriptor"), ("", "Data"), ("Segmented", "Data"))
]
_TAGS = {keyword: Tag(keyword) for keyword in (*_ELEMENTS.split(), *_PALETTE, *PIXEL_DATA)}


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture in a file.

    Attributes
    ----------
    orientation
        Two rows: the way (LPS) that x runs, and y.
    pixel_size
        Along x and along y, in mm.
    seconds
        By each clock that a scanner may use, most specific first.
    order
        What sorts the frames that share a position into time points.
    kind
        What tells apart images that share a position and are not time points, such as echoes.
    """

    header: Dataset
    index: int
    position: NDArray[np.float64] | None
    orientation: NDArray[np.float64] | None
    pixel_size: tuple[float, float] | None
    slice_step: float | None
    thickness: float | None
    slope: float
    intercept: float
    seconds: tuple[float, ...]
    order: tuple[float, ...]
    kind: str
    segment: int


def read_frames(path: Path) -> list[Frame]:
    """A file's frames, with its pixels left on disk. A report or a plan has none."""
    try:
        return _read_frames(path)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # pydicom raises every kind of error, and quotes values in them
        raise InputError(
            f"{path.name} is damaged or cut short. Copy or export it again."
        ) from error


def _read_frames(path: Path) -> list[Frame]:
    _check_deflated(path)
    header = dcmread(path, defer_size=4096, force=True, specific_tags=list(_TAGS.values()))
    if "TransferSyntaxUID" not in header.file_meta:
        implicit = header.original_encoding[0]
        header.file_meta.TransferSyntaxUID = (
            ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
        )
    if not any(keyword in header for keyword in PIXEL_DATA):
        kind = UID(header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID", ""))
        if not kind or "Image Storage" in kind.name or kind.name == "Segmentation Storage":
            raise InputError(f"{path.name} ends before its pixels. Copy or export it again.")
        return []
    if "MOSAIC" in _words(header.get("ImageType")):
        raise InputError(f"{path.name} tiles its slices as a mosaic. Convert it with dcm2niix.")
    count = int(header.get("NumberOfFrames") or 1)
    check_size(path.name, [count, *plane_shape(header)], max(1, header.BitsAllocated // 8))
    if count > MAX_FILES:
        raise InputError(f"{path.name} claims {count:,} frames, and the limit is {MAX_FILES:,}.")
    # Some classic files carry stray functional groups, which their own elements overrule.
    classic = count == 1 and "ImagePositionPatient" in header
    shared = [] if classic else list(header.get("SharedFunctionalGroupsSequence") or [])
    own = [] if classic else list(header.get("PerFrameFunctionalGroupsSequence") or [])
    return [_frame(header, index, own[index : index + 1] + shared) for index in range(count)]


def plane_shape(header: Dataset) -> tuple[int, ...]:
    colour = header.get("SamplesPerPixel", 1) > 1 or is_palette(header)
    return (header.Rows, header.Columns, 3) if colour else (header.Rows, header.Columns)


def is_palette(header: Dataset) -> bool:
    """Whether values stand for colours. In a label map the palette is only for display."""
    return header.PhotometricInterpretation == "PALETTE COLOR" and "SegmentationType" not in header


def _frame(header: Dataset, index: int, groups: list[Dataset]) -> Frame:
    def find(macro: str, keyword: str) -> Any:
        """An element of an enhanced file's functional groups, or else of a classic file."""
        for group in groups:
            if (items := group.get(macro)) and (value := items[0].get(keyword)) is not None:
                return value
        return _value(header, keyword)

    def number(macro: str, keyword: str, default: float = np.nan) -> float:
        value = find(macro, keyword)
        return default if value in (None, "") else float(value)

    content, measures = "FrameContentSequence", "PixelMeasuresSequence"
    rescale = "PixelValueTransformationSequence"
    detector = (_value(header, "DetectorInformationSequence") or [Dataset()])[0]
    position, orientation = (
        _numbers(find(macro, keyword) or detector.get(keyword), size)
        for macro, keyword, size in (
            ("PlanePositionSequence", "ImagePositionPatient", 3),
            ("PlaneOrientationSequence", "ImageOrientationPatient", 6),
        )
    )
    orientation = (
        None if orientation is None or not orientation.any() else orientation.reshape(2, 3)
    )
    step = number(measures, "SpacingBetweenSlices", 0)
    played = _played_seconds(header, index)
    if (
        index
        and not groups
        and position is not None
        and orientation is not None
        and np.isnan(played)
    ):
        offsets = _numbers(_value(header, "GridFrameOffsetVector"), int(header.NumberOfFrames))
        offset = index * step if offsets is None else offsets[index] - offsets[0]
        position = position + offset * np.cross(*orientation)
    phase = np.fmax(
        number(content, "TemporalPositionIndex"), number("", "TemporalPositionIdentifier")
    )
    trigger = number(
        "CardiacSynchronizationSequence",
        "NominalCardiacTriggerDelayTime",
        number("", "TriggerTime"),
    )
    clock = str(find(content, "FrameAcquisitionDateTime") or "")[8:] or _value(
        header, "AcquisitionTime"
    )
    seconds = (
        trigger / 1e3,
        played,
        number("", "FrameReferenceTime") / 1e3,
        _clock_seconds(clock),
        phase * number("", "TemporalResolution") / 1e3,
    )
    # The clock comes last, since it starts again at midnight.
    order = (
        phase,
        *seconds[:3],
        number("", "AcquisitionNumber"),
        number("", "InstanceNumber"),
        seconds[3],
    )
    echo = find("MREchoSequence", "EffectiveEchoTime") or _value(header, "EchoNumbers")
    flavour = _words(find("MRImageFrameTypeSequence", "FrameType") or _value(header, "ImageType"))[
        2:
    ]
    return Frame(
        header=header,
        index=index,
        position=position,
        orientation=orientation,
        pixel_size=_pixel_size(header, find(measures, "PixelSpacing")),
        slice_step=abs(step) or None,
        thickness=number(measures, "SliceThickness", 0) or None,
        slope=number(rescale, "RescaleSlope", number("", "DoseGridScaling", 1)) or 1,
        intercept=number(rescale, "RescaleIntercept", 0),
        seconds=seconds,
        order=(*(0 if np.isnan(each) else each for each in order), index),
        kind=" ".join([*flavour, *([f"echo {echo}"] if echo else [])]),
        segment=int(number("SegmentIdentificationSequence", "ReferencedSegmentNumber", 1)),
    )


def _value(header: Dataset, keyword: str) -> Any:
    """As ``header.get``, which is slow for the many elements that a file does not have."""
    tag = _TAGS.get(keyword)
    return header[tag].value if tag is not None and tag in header.keys() else None  # noqa: SIM118


def _words(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])


def _numbers(value: Any, size: int) -> NDArray[np.float64] | None:
    numbers = np.array([] if value in (None, "") else value, dtype=float)
    return numbers if numbers.shape == (size,) and np.isfinite(numbers).all() else None


def _pixel_size(header: Dataset, stated: Any) -> tuple[float, float] | None:
    sizes = _numbers(stated or _value(header, "ImagerPixelSpacing"), 2)
    if sizes is not None and sizes.all():
        return sizes[1], sizes[0]  # DICOM gives the step between rows first
    centimetres = {
        (abs(region.PhysicalDeltaX) * 10, abs(region.PhysicalDeltaY) * 10)
        for region in _value(header, "SequenceOfUltrasoundRegions") or []
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == 3
    }
    return centimetres.pop() if len(centimetres) == 1 else None


def _played_seconds(header: Dataset, index: int) -> float:
    """When a frame of a cine loop is shown."""
    steps = _numbers(_value(header, "FrameTimeVector"), int(_value(header, "NumberOfFrames") or 1))
    if steps is not None:
        return float(steps[: index + 1].sum()) / 1e3
    return index * float(_value(header, "FrameTime") or np.nan) / 1e3


def _clock_seconds(text: str | None) -> float:
    try:
        time = TM(str(text or "").replace(":", "").split("+")[0].split("-")[0])
    except ValueError:  # anonymisers write words here
        return np.nan
    return (
        time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6
        if time
        else np.nan
    )


def _check_deflated(path: Path) -> None:
    """Measure a file that is deflated as a whole, which pydicom would inflate without a bound."""
    with path.open("rb") as file:
        if DeflatedExplicitVRLittleEndian.encode() not in file.read(1024):
            return
        file.seek(144 + read_file_meta_info(path).FileMetaInformationGroupLength)
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while packed := file.read(2**14):
            size += len(inflater.decompress(packed))
            if size > MAX_BYTES // 4:
                raise InputError(f"{path.name} inflates to over 2 GiB. Export it uncompressed.")

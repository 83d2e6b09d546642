"""What the Data page shows and does, without any widget. All of it runs on worker threads."""

from dataclasses import dataclass
from pathlib import Path

import xarray as xr

from silversmith.image import labelled_part
from silversmith.io import facts
from silversmith.io.write import SEGMENTATION, file_name, write
from silversmith.metrics.drawn import describe_part, mark_drawn
from silversmith.reports.pictures import busiest_slice
from silversmith.workspace.scans import Scan, Scans

_OUTLINED_AT_MOST = 16
_VOLUME_FORMATS = {
    ".nii.gz": "NIfTI",
    ".nrrd": "NRRD",
    ".mha": "MetaImage",
    ".nc": "netCDF",
    ".tif": "TIFF, without position",
}


@dataclass(frozen=True)
class Opened:
    """A scan with all that is shown of it.

    Attributes
    ----------
    backdrop
        The image under the `drawings`: the scan itself, or the one that it belongs to.
    structures
        The name and size of each label of a label map.
    focus
        The slice on which a drawing is largest.
    """

    scan: Scan
    backdrop: xr.DataArray
    drawings: list[xr.DataArray]
    facts: dict[str, str]
    notes: list[str]
    structures: dict[int, tuple[str, str]]
    focus: dict[str, int]


def open_scan(scans: Scans, scan_id: int) -> Opened:
    scan, array = scans.get(scan_id), scans.load(scan_id)
    known, notes = facts.geometry_in_words(scan.grid), array.attrs.get("notes", [])
    if scan.kind == "image":
        attached = [each for each in scans.all(image_id=scan.id) if each.kind != "image"]
        # Label maps are filled, and would hide the image until one is asked for.
        masks = [scans.load(each.id) for each in attached if each.kind == "mask"]
        known["Values"] = facts.values_in_words(array)
        focus = busiest_slice(masks[0]) if masks else {}
        return Opened(scan, array, masks[:_OUTLINED_AT_MOST], known, notes, {}, focus)
    counts = facts.count_labels(array.values)
    known["Object"] = facts.amount_in_words(sum(counts.values()), scan.grid) if counts else "empty"
    if (part := labelled_part(mark_drawn(array))) is not None:
        known["Drawn on"] = describe_part(part, array.dims)
    structures = {
        label: (_label_name(scan, label), facts.amount_in_words(count, scan.grid))
        for label, count in counts.items()
        if scan.kind == "labels"
    }
    backdrop = (
        array.astype(bool).astype("uint8") if scan.image_id is None else scans.load(scan.image_id)
    )
    return Opened(scan, backdrop, [array], known, notes, structures, busiest_slice(array > 0))


def extract(scans: Scans, labels: Scan, label: int) -> Scan:
    """Add one structure of a label map as a mask."""
    return scans.add(
        _label_name(labels, label), scans.load(labels.id) == label, image_id=labels.image_id
    )


def formats_for(scan: Scan) -> dict[str, str]:
    """The formats that can hold a scan, by their endings, the most fitting first."""
    formats = _VOLUME_FORMATS | ({} if scan.kind == "image" else {SEGMENTATION: "3D Slicer"})
    plain = scan.dtype in ("bool", "uint8", "uint16") and scan.channels in (1, 3, 4)
    if plain and len(scan.grid.dims) == 2 and scan.grid.unit == "px":
        formats = {".png": "PNG"} | formats
    return {ending: f"{name} ({ending})" for ending, name in formats.items()}


def export(scans: Scans, scan: Scan, ending: str, folder: Path) -> Path:
    """Write a scan into a folder, under its own name."""
    if ending not in formats_for(scan):
        ending = ".nii.gz"  # a label map beside a PNG may need more than 16 bits
    array = scans.load(scan.id).assign_attrs(names=scan.details.get("names", {}))
    path = folder / file_name(scan.name, ending)
    return write(
        array, folder / file_name(scan.name, f" ({scan.id}){ending}") if path.exists() else path
    )


def export_with_masks(scans: Scans, image: Scan, ending: str, folder: Path) -> Path:
    """Write an image and all that belongs to it into a new folder."""
    folder /= file_name(image.name)
    for scan in [image, *scans.all(image_id=image.id)]:
        export(scans, scan, ending, folder)
    return folder


def _label_name(labels: Scan, label: int) -> str:
    return str(labels.details.get("names", {}).get(str(label), f"Label {label}"))

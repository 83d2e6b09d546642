"""What the Data page shows and does, without any widget. All of it runs on worker threads."""

from dataclasses import dataclass
from pathlib import Path

import xarray as xr

from silversmith.image import labelled_part
from silversmith.io import facts
from silversmith.io.write import SEGMENTATION, file_name, keeps_drawn_part, write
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
        The name and size of each label of a label map, and under None of all together.
    focus
        The slice on which a drawing is largest.
    """

    scan: Scan
    backdrop: xr.DataArray
    drawings: list[xr.DataArray]
    facts: dict[str, str]
    notes: list[str]
    structures: dict[int | None, tuple[str, str]]
    focus: dict[str, int]


def open_scan(scans: Scans, scan_id: int) -> Opened:
    scan, array = scans.get(scan_id), scans.load(scan_id)
    known, notes = facts.geometry_in_words(scan.grid), array.attrs.get("notes", [])
    if scan.kind == "image":
        # Masks come first, since the first drawing decides the slice.
        attached = [
            *scans.all(kind="mask", image_id=scan.id),
            *scans.all(kind="labels", image_id=scan.id),
        ]
        masks = [scans.load(each.id) for each in attached[:_OUTLINED_AT_MOST]]
        known["Values"] = facts.values_in_words(array)
        focus = busiest_slice(masks[0]) if masks else {}
        return Opened(scan, array, masks, known, notes, {}, focus)
    counts = facts.count_labels(array.values)
    known["Object"] = facts.amount_in_words(sum(counts.values()), scan.grid) if counts else "empty"
    if (part := labelled_part(mark_drawn(array))) is not None:
        known["Drawn on"] = describe_part(part, array.dims)
        notes = [*notes, "Other programs will show the rest as background."]
    structures: dict[int | None, tuple[str, str]] = {}
    if scan.kind == "labels":
        for label, count in [*counts.items(), (None, sum(counts.values()))]:
            structures[label] = _label_name(scan, label), facts.amount_in_words(count, scan.grid)
    backdrop = array if scan.image_id is None else scans.load(scan.image_id)
    if backdrop.dtype == bool:
        backdrop = backdrop.copy(deep=False, data=backdrop.values.view("uint8"))
    return Opened(scan, backdrop, [array], known, notes, structures, busiest_slice(array))


def extract(scans: Scans, labels: Scan, label: int | None) -> Scan:
    """Add one structure of a label map as a mask; with None, all of them together."""
    array = scans.load(labels.id)
    mask = array != 0 if label is None else array == label
    return scans.add(_label_name(labels, label), mask, image_id=labels.image_id)


def still_to_extract(scans: Scans, done: Scan, label: int | None) -> list[Scan]:
    """The label maps of other scans that have the same structure, but no mask of it yet."""
    name = _label_name(done, label)
    served = {mask.image_id for mask in scans.all(kind="mask") if mask.name == name}
    return [
        each
        for each in scans.all(kind="labels")
        if each.image_id not in {None, *served}
        and (label is None or each.details.get("names", {}).get(str(label)) == name)
    ]


def formats_for(scan: Scan) -> dict[str, str]:
    """The formats that can hold a scan, by their endings, the most fitting first."""
    formats = _VOLUME_FORMATS | ({} if scan.kind == "image" else {SEGMENTATION: "3D Slicer"})
    plain = scan.dtype in ("bool", "uint8", "uint16") and scan.channels in (1, 3, 4)
    if plain and len(scan.grid.dims) == 2 and scan.grid.unit == "px":
        formats = {".png": "PNG"} | formats
    return {ending: f"{name} ({ending})" for ending, name in formats.items()}


def export(scans: Scans, scan: Scan, ending: str, folder: Path) -> Path:
    """Write a scan into a folder, under its own name."""
    array = scans.load(scan.id).assign_attrs(names=scan.details.get("names", {}))
    # A label map beside a PNG may need more than 16 bits.
    if ending not in formats_for(scan) or not keeps_drawn_part(array, ending):
        ending = ".nii.gz"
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


def _label_name(labels: Scan, label: int | None) -> str:
    if label is None:
        return "All labels"
    return str(labels.details.get("names", {}).get(str(label), f"Label {label}"))

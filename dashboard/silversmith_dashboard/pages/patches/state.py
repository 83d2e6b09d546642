"""What is open on the Patches page, and the ways in which it adds to a library."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import param

from silversmith.contour.outline import Floats, from_indices
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.io.polygons import read_polygon
from silversmith.io.read import read_image
from silversmith.synthesis.library import Item
from silversmith.synthesis.patches import TISSUES, cut_patch, whole_patch
from silversmith.synthesis.settings import H_IN, H_OUT, PATCH_COUNT, PATCH_SIZE, STRIP_LENGTH
from silversmith.synthesis.storage import load_library
from silversmith.synthesis.strips import collect_strips
from silversmith.workspace.libraries import Entry, Libraries
from silversmith.workspace.outlines import Slice, add_polygons, load_shape
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.uploads import Upload
from silversmith_dashboard.components.library_picker import OpenLibrary
from silversmith_dashboard.components.slice_viewer import DrawnPolygon, Region
from silversmith_dashboard.session import Session


class PatchesState(param.Parameterized):
    """Changes run in order on a thread. Each then calls `on_change` with its library's id."""

    library = param.ClassSelector(class_=OpenLibrary)
    scan = param.ClassSelector(class_=Scan)
    mask = param.ClassSelector(class_=Scan)
    drawn = param.Dict(default={}, doc="The polygons that have not been saved yet, by slice.")

    tissue = param.String(TISSUES[0])
    patch_size = param.Parameter(PATCH_SIZE.default)
    patch_count = param.Parameter(PATCH_COUNT.default)
    h_in = param.Parameter(H_IN.default)
    h_out = param.Parameter(H_OUT.default)
    length = param.Parameter(STRIP_LENGTH.default)

    def __init__(self, session: Session, on_change: Callable[[int], object]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.session, self.on_change = session, on_change
        self.scans, self.libraries = Scans(session.project), Libraries(session.project)

    @property
    def square_side(self) -> int | None:
        """The size that further patches of the chosen tissue must have, once there is one."""
        alike = self.library.content.patches_of(self.tissue) if self.library else ()
        return len(alike[0].pixels) if alike else None

    def add_square(self, square: Region) -> None:
        rows, columns = square["y"], square["x"]
        if not (isinstance(rows, slice) and isinstance(columns, slice)):
            raise _other_plane("Patches")
        scan, mask, tissue = self._chosen_scan(), self.mask, self.tissue
        corner = {dim: at.start if isinstance(at, slice) else at for dim, at in square.items()}

        def cut() -> list[Item]:
            image, known = self.scans.load(scan.id), self.scans.load(mask.id) if mask else None
            side = rows.stop - rows.start
            return [cut_patch(image, tissue, corner=corner, size=side, mask=known)]

        self._add(cut, scan_id=scan.id)

    def add_ring(self, ring: DrawnPolygon) -> None:
        """Add a part to the outline on a slice, or a hole where the ring lies inside a part."""
        if ring.dims != ("y", "x"):
            raise _other_plane("Outlines")
        self._draw(ring.index, [from_indices(ring.vertices, self._chosen_scan().grid.plane)])

    def import_polygon(self, position: Mapping[str, int], upload: Upload) -> None:
        """Add the rings in a file to the outline on a slice."""
        grid = self._chosen_scan().grid
        self.session.run(
            lambda: read_polygon(upload.files()[0], like=grid),
            lambda polygon: self._draw(position, polygon.rings),
        )

    def save_outline(self, name: str, saved: Callable[[int], object]) -> None:
        """Keep what was drawn as a mask of the scan, and call `saved` with its id."""
        scan, polygons = self._chosen_scan(), self.drawn

        def done(mask: Scan) -> None:
            self.drawn = {}
            saved(mask.id)
            self._learn_from(mask)

        self.session.run(partial(add_polygons, self.session.project, scan.id, name, polygons), done)

    def add_mask(self) -> None:
        self._learn_from(self._chosen_mask())

    def outlined_alike(self) -> dict[Scan, Scan]:
        """Map other scans of the open one's kind to their mask, unless the library has it.

        Of several masks, that with the open mask's name is taken.
        """
        scan, chosen = self.scan, self.mask
        if scan is None or chosen is None:
            return {}
        masks, held = self.scans.all(kind="mask"), self.library.entries if self.library else []
        counts, taken = Counter(mask.image_id for mask in masks), {e.scan_id for e in held}
        fitting = {m.image_id: m for m in masks if counts[m.image_id] == 1 or m.name == chosen.name}
        wanted = fitting.keys() - taken - {scan.id}
        return {
            other: fitting[other.id]
            for other in self.scans.all(kind="image")
            if other.id in wanted and _kind_of(other) == _kind_of(scan)
        }

    def add_masks(self, masks: Iterable[Scan]) -> None:
        for mask in masks:
            self._learn_from(mask)

    def add_strips(self, position: Mapping[str, int]) -> None:
        """Collect strips along the mask's outline on one slice."""
        scan, mask = self._chosen_scan(), self._chosen_mask()
        size = {"h_in": self.h_in, "h_out": self.h_out, "length": self.length}

        def collect() -> list[Item]:
            shape = load_shape(self.session.project, mask.id)
            outline = shape.contour if isinstance(shape.contour, Polygon) else shape.mask
            return [*collect_strips(self.scans.load(scan.id), outline, position=position, **size)]

        self._add(collect, scan_id=scan.id)

    def add_pictures(self, upload: Upload) -> None:
        """Take each file as a ready-made patch."""
        tissue = self.tissue
        self._add(lambda: [whole_patch(read_image(path), tissue) for path in upload.files()])

    def remove(self, entry: Entry) -> None:
        self._change(lambda library_id: self.libraries.remove(library_id, [entry.id]))

    def create(self, name: str) -> None:
        self.session.run(lambda: self.libraries.create(name).id, self.on_change)

    def import_file(self, upload: Upload) -> None:
        def create() -> int:
            path = upload.files()[0]
            return self.libraries.create(path.stem, load_library(path).items).id

        self.session.run(create, self.on_change)

    def rename(self, name: str) -> None:
        self._change(lambda library_id: self.libraries.rename(library_id, name))

    def delete(self) -> None:
        self._change(self.libraries.delete)

    def chosen_library(self) -> OpenLibrary:
        if not isinstance(self.library, OpenLibrary):
            raise InputError("There is no library yet. Add a patch to start one.")
        return self.library

    def _draw(self, position: Mapping[str, int], rings: Iterable[Floats]) -> None:
        index = slice_of(position)
        earlier = self.drawn[index].rings if index in self.drawn else ()
        self.drawn = self.drawn | {index: Polygon([*earlier, *rings])}

    def _learn_from(self, mask: Scan) -> None:
        sizes = {"patch_size": self.patch_size, "patch_count": self.patch_count}
        self._change(partial(self.libraries.add_outline, mask_id=mask.id, **sizes))

    def _add(self, make: Callable[[], list[Item]], **source: Any) -> None:
        self._change(lambda library_id: self.libraries.add(library_id, make(), **source))

    def _change(self, change: Callable[[int], object]) -> None:
        """Apply a change to the open library. A project's first library is made when needed."""
        library, name = self.library, self.scan.name if self.scan else "Library"

        def work() -> int:
            target = (
                library or next(iter(self.libraries.all()), None) or self.libraries.create(name)
            )
            change(target.id)
            return target.id

        self.session.run(work, self.on_change)

    def _chosen_scan(self) -> Scan:
        if not isinstance(self.scan, Scan):
            raise InputError("No scan is chosen. Upload one on the Data page.")
        return self.scan

    def _chosen_mask(self) -> Scan:
        if not isinstance(self.mask, Scan):
            raise InputError(
                "This scan has no mask. Draw an outline, or add a mask on the Data page, where you "
                "can also take one from a label map."
            )
        return self.mask


def slice_of(index: Mapping[str, int]) -> Slice:
    return index.get("t", 0), index.get("z", 0)


def _kind_of(scan: Scan) -> object:
    return scan.grid.dims, scan.grid.unit, scan.channels, scan.dtype


def _other_plane(things: str) -> InputError:
    return InputError(
        f"{things} are taken from the slices as they were scanned, as other planes have coarser "
        "texture. Switch back to the first plane."
    )

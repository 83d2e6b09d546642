"""The Segment page as a user works it, and an image whose right segmentation is known."""

import zipfile
from contextlib import contextmanager
from functools import partial

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

import silversmith as ss
from silversmith.grid import Grid
from silversmith.workspace.segmentations import Segmentations
from support.panes import Pane
from support.server import PATIENCE
from support.waiting import eventually

SHAPE = (20, 48, 64)
BRIGHT = np.s_[4:14, 8:24, 10:30]
DIM = np.s_[4:14, 8:24, 30:44]
APART = np.s_[8:16, 32:42, 40:56]

_HOLD_EDITS = """({ desk: { edits } }) => {
  const { deliver } = edits;
  const released = new Promise((release) => (edits.release = release));
  edits.deliver = (request) => released.then(() => deliver(request));
}"""


def blocks(*, oblique=False):
    """Three flat blocks in anisotropic voxels. The bright one and the dim one touch."""
    values = np.zeros(SHAPE, np.int16)
    values[BRIGHT], values[DIM], values[APART] = 1000, 800, 600
    turn = Rotation.from_euler("xyz", [25, -15, 160], degrees=True).as_matrix()
    direction = turn * [1, 1, -1] if oblique else None
    spacing = {"z": 2.5, "y": 1.0, "x": 0.75}
    return ss.as_image(values, "zyx", spacing=spacing, origin=[-30, 12, 80], direction=direction)


def filled(*boxes, shape=SHAPE):
    mask = np.zeros(shape, bool)
    for box in boxes:
        mask[box] = True
    return mask


def saved(project, scan, structure="Structure 1"):
    store = Segmentations(project)
    return store.masks(store.all(scan.id)[-1].id)[structure].values


class EditorPage:
    """An open editor. `key` and the panes' gestures return before their edits are saved."""

    def __init__(self, tab, *, regions=True, **query):
        self.tab = tab
        self.page = tab.open("segment", **query)
        self.root = self.page.locator(".editor")
        self.pane = partial(Pane, self.page)
        if regions:
            self.wait_for_regions()

    def wait_for_regions(self):
        self.until("desk.scene.panes[0]?.frame?.tiles.get('regions')?.version !== undefined")

    def until(self, condition):
        """Wait for a JavaScript expression about the editor's `desk`."""
        check = f"({{ desk }}) => Boolean({condition})"
        eventually(lambda: self.root.evaluate(check), timeout=PATIENCE / 2)

    def settle(self):
        self.root.evaluate("(root) => root.settled().then(() => root.desk.scene.refresh())")
        expect(self.root.locator(".saved")).to_have_text("Saved")

    @contextmanager
    def edits_held(self):
        """Keep edits from the server for a while, as a slow network does."""
        self.root.evaluate(_HOLD_EDITS)
        yield
        self.root.evaluate("({ desk }) => desk.edits.release()")

    def key(self, *keys):
        self.root.locator(".board").focus()
        for key in keys:
            self.page.keyboard.press(key)

    def layout(self, name):
        self.page.get_by_label("Layout").select_option(label=name)

    def figure(self, name):
        return self.page.locator(".measures div", has_text=name).locator("dd")

    def menu(self, name, item):
        self.tab.click(name)
        self.page.get_by_role("menuitem", name=item).click()
        expect(self.page.locator("[role=menu]")).to_have_count(0)

    def download(self, item, folder):
        """Download one of the formats, and return the files that it gave."""
        self.settle()
        with self.page.expect_download() as started:
            self.menu("Download", item)
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        if path.suffix != ".zip":
            return [path]
        with zipfile.ZipFile(path) as archive:
            return [folder / archive.extract(name, folder) for name in archive.namelist()]

    def exported(self, folder, like):
        """The only structure's voxels in a downloaded NIfTI file, which must lie on `like`."""
        [path] = self.download("NIfTI", folder)
        mask = ss.read_mask(path)
        np.testing.assert_allclose(Grid.of(mask).affine, Grid.of(like).affine, atol=1e-3)
        return mask.values

"""Reading and writing beside SimpleITK, and uploads through Chromium."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import SimpleITK as sitk
import xarray as xr

import silversmith as ss
from benchmarks.app import running_app
from benchmarks.harness import SHARED, Figure, peak_bytes, seconds
from silversmith.workspace.importing import Import
from silversmith.workspace.projects import local_project
from silversmith.workspace.uploads import Upload
from silversmith.workspace.workspace import Workspace
from support.dicom import write_series
from support.panes import Pane

_SLICES = 200
_UPLOAD_BYTES = 2 * 10**9


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        if SHARED.is_dir():
            ct = ss.read_image(SHARED / "images/ct/abdomen/dicom")
            values = np.resize(ct.values, (_SLICES, *ct.shape[1:]))
            ct = ss.as_image(values, "zyx", spacing={"z": 2, "y": 1, "x": 1})
            yield from _series(ct, folder / "series")
            yield _import_memory(folder / "series", ct.nbytes, folder / "workspace")
            yield from _volumes(ct, "CT", folder, [".nii.gz", ".nrrd", ".mha"])
            yield from _volumes((ct > 300).astype(np.uint8), "mask", folder, [".nii.gz"])
        small = ss.write(ss.as_image(np.eye(64), "yx"), folder / "small.nii.gz")
        info = partial(
            subprocess.check_output, [sys.executable, "-m", "silversmith", "info", small]
        )
        yield Figure("`silversmith info` on a small file", seconds(info), at_most=1.5)
        yield from _uploads(folder)


def _against_simpleitk(job, ours, theirs) -> Figure:
    ours = seconds(ours, repeat=2, warm=False)
    return Figure(job, ours, peer="SimpleITK", peer_value=seconds(theirs, repeat=1, warm=False))


def _series(ct: xr.DataArray, folder: Path) -> Iterator[Figure]:
    stored = (ct.values + 1024).astype(np.uint16)
    write_series(folder, stored, heights=ct.z.values, RescaleSlope=1, RescaleIntercept=-1024)

    def theirs():
        return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))

    assert np.array_equal(ss.read_image(folder), sitk.GetArrayFromImage(theirs()))
    job = f"Read a DICOM series of {_SLICES} x 512 x 512"
    yield _against_simpleitk(job, partial(ss.read_image, folder), theirs)


def _import_memory(series: Path, size: int, root: Path) -> Figure:
    with Workspace(root) as workspace:
        project = local_project(workspace)

        def add() -> None:
            upload = Upload(workspace.scratch)
            shutil.copytree(series, upload.folder / "ct")
            Import(project, upload).advance()

        add()  # the first time also loads libraries
        peak = peak_bytes(add)
    return Figure(
        "Peak memory of adding it to a project, over its size", peak / size, "", at_most=1.5
    )


def _volumes(array: xr.DataArray, what: str, folder: Path, endings: list[str]) -> Iterator[Figure]:
    read = ss.read_image if what == "CT" else ss.read_mask
    image = sitk.GetImageFromArray(array.values)
    for ending in endings:
        ours, theirs = folder / f"ours{ending}", folder / f"theirs{ending}"
        yield _against_simpleitk(
            f"Write that {what} as compressed {ending}",
            partial(ss.write, array, ours),
            partial(sitk.WriteImage, image, theirs, useCompression=True),
        )
        job = f"Read that {what} from SimpleITK's {ending}"
        yield _against_simpleitk(job, partial(read, theirs), partial(sitk.ReadImage, theirs))
        assert np.array_equal(read(theirs), array)
    if what == "CT":
        size = ours.stat().st_size / theirs.stat().st_size
        yield Figure(f"Size of the {ending} file, over SimpleITK's", size, "")
        peak = peak_bytes(partial(read, theirs))
        yield Figure("Peak memory of reading it, over the image's size", peak / array.nbytes, "")


def _uploads(folder: Path) -> Iterator[Figure]:
    with (large := folder / "large.bin").open("wb") as file:
        file.truncate(_UPLOAD_BYTES)
    with running_app() as tab:
        page = tab.open("data")
        [server] = [each for each in psutil.Process().children() if "serve" in each.cmdline()]
        before = peak = server.memory_info().rss
        start = time.perf_counter()
        page.locator("input[name=files]").set_input_files(large)
        while not page.get_by_text("large.bin is not an image").count():
            peak = max(peak, server.memory_info().rss)
            page.wait_for_timeout(50)
            assert time.perf_counter() - start < 300, "the upload did not arrive"
        yield Figure("Upload 2 GB from Chromium", time.perf_counter() - start)
        yield Figure(
            "Growth of the server's memory meanwhile", (peak - before) / 1e6, "MB", at_most=100
        )
        if (folder / "series").is_dir():
            start = time.perf_counter()
            page.locator("input[name=folder]").set_input_files(folder / "series")
            Pane(page)
            yield Figure(
                "From dropping that DICOM folder to seeing it", time.perf_counter() - start
            )

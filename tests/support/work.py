"""What a researcher does in the app, as the requests that their browser would send."""

import json

import nibabel
import numpy as np

import silversmith as ss
from silversmith.experiments.images import SilverImages
from silversmith.experiments.plan import Plan, Segmenter


def numbered_volume(number, shape=(24, 96, 96)):
    return np.random.default_rng(number).integers(-1000, 1000, shape, np.int16)


def nifti(volume):
    return nibabel.Nifti1Image(volume.T, np.eye(4)).to_bytes()


def upload_url(page):
    return page.find(r"api/\d+/uploads/[\w-]+")[0]


def upload_stream(name, content):
    return json.dumps([[name, len(content)]]).encode() + b"\n" + content


def upload(page, name, volume):
    """Add a scan on an open Data page, and return once the page says that it is there."""
    stream = upload_stream(f"{name}.nii", nifti(volume))
    page.client.put(f"{upload_url(page)}/0", content=stream).raise_for_status()
    page.wait_for(f"Added {name}")


class OpenEditor:
    """The editor of an open Segment page."""

    def __init__(self, page):
        self._client, self._feed = page.client, page.find(r"feed/[\w-]+")[0]
        self.revision = self._ask("state")["revision"]

    def has_regions(self):
        return self._ask("state")["tree"] is not None

    def paint(self, points, radius):
        """Return once the stroke is saved."""
        edit = {"tool": "brush", "points": points, "radius": radius, "plane": ["y", "x"]}
        answer = self._ask("edit", edit=edit, revision=self.revision, token=self.revision)
        self.revision = answer["revision"]

    def fetch_slice(self, z):
        """Fetch what one step shows. Inflating it is work for the browser's own machine."""
        request = {"index": {"z": z}, "layers": ["image", "regions", "structure:Structure 1"]}
        with self._client.stream("POST", f"{self._feed}/slice", json=request) as answer:
            return b"".join(answer.raise_for_status().iter_raw())

    def _ask(self, action, **request):
        frame = self._client.post(f"{self._feed}/{action}", json=request).raise_for_status().content
        return json.loads(frame[4 : 4 + int.from_bytes(frame[:4], "little")])


def watershed_plan(count, side=96):
    """Score the watershed on `count` silver standards of a noisy disc."""
    rows, columns = np.ogrid[:side, :side]
    disc = np.hypot(rows - side / 2, columns - side / 2) < side / 3
    image = ss.as_image(np.random.default_rng(0).normal(100 + 60 * disc, 10), "yx")
    mask = ss.as_mask(disc, "yx").rename("Disc")
    library = ss.TextureLibrary.from_outlines([(image, mask)], rng=0)
    images = SilverImages(library, [mask], count=count)
    return Plan(images, [Segmenter("watershed", {"depth": 0.2})], title="Discs")

"""What every segmenter returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import xarray as xr

if TYPE_CHECKING:  # contours load much of SciPy, which a command that has none can spare
    from silversmith.contour.trace import Contour


@dataclass(frozen=True)
class Segmentation:
    """A segmenter's result.

    Attributes
    ----------
    mask
        The voxels of the object, on the image's grid.
    contour
        The sub-voxel boundary, from a method that works on one. It is never traced from the mask.
    converged
        False if the method gave up before it came to rest.
    """

    mask: xr.DataArray
    contour: "Contour | None" = None
    converged: bool = True

    def __repr__(self) -> str:
        facts = [f"{int(self.mask.values.sum()):,} voxels of {dict(self.mask.sizes)}"]
        facts += ["with a contour"] * (self.contour is not None)
        facts += ["not converged"] * (not self.converged)
        return f"<Segmentation: {', '.join(facts)}>"

"""The choices that make one kind of silver standard, as a checked value."""

from dataclasses import dataclass, replace
from typing import Self

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.phrases import sized
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.planes import slice_step
from silversmith.synthesis.settings import (
    MODALITY,
    MODEL,
    NEIGHBORHOOD,
    OPTION_SETTINGS,
    SIGMA,
    TEXTURE,
    ZONE,
    W,
)

_THICK_SLICE = 2.5
"""Pixels between slices, beyond which a surface that lies along them is not seen to blur."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings of a draw, which `silversmith.synthesize` describes."""

    model: str | None = MODEL.default
    w: float = W.default
    sigma: float = SIGMA.default
    neighborhood: int | None = NEIGHBORHOOD.default
    modality: str = MODALITY.default
    texture: str = TEXTURE.default
    zone: bool = ZONE.default

    def __post_init__(self) -> None:
        for setting in OPTION_SETTINGS:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))

    def resolved(self, library: TextureLibrary, grid: Grid) -> Self:
        """Settle what was left automatic, and refuse what this library or grid cannot give."""
        model = self.model or ("fourier" if self.zone else library.default_model)
        neighborhood = self.neighborhood or suggested_neighborhood(grid)
        if neighborhood not in possible_neighborhoods(grid):
            needs = "slices" if neighborhood == 26 else "slices and time points"
            raise InputError(
                f"The {neighborhood}-neighbourhood needs several {needs}, but the shape is "
                f"{sized(grid.sizes)}. Use {' or '.join(map(str, possible_neighborhoods(grid)))}."
            )
        library.check_supports(model)
        if self.zone and model == "fourier":
            self._check_zone(library, grid)
        return replace(self, model=model, neighborhood=neighborhood)

    def applies(self, name: str) -> bool:
        """Tell whether a setting changes the image, given these resolved options."""
        if name in ("modality", "zone"):
            return self.model == "fourier"
        return name != "sigma" or self.texture == "fourier"

    def _check_zone(self, library: TextureLibrary, grid: Grid) -> None:
        if grid.full_shape[:2] != (1, 1):
            raise InputError(
                f"The two-tissue model has a contour zone only in 2D, but the shape is "
                f"{sized(grid.sizes)}. Turn the zone off, or use the profile model."
            )
        if not library.strips:
            raise InputError(
                "The library has no contour strips. Collect some along an outline, or turn the "
                "zone off."
            )
        depth = len(library.strips[0].pixels)
        if depth <= 2 * self.w:
            raise InputError(
                f"The strips are {depth} pixels deep (h_in + h_out), which two transitions of "
                f"w = {self.w:g} would overrun. Use a w below {depth / 2:g}, or deeper strips."
            )


def possible_neighborhoods(grid: Grid) -> tuple[int, ...]:
    """List the neighbourhoods that data on this grid can have."""
    phases, slices = grid.full_shape[:2]
    return (8,) if slices == 1 else (8, 26) if phases == 1 else (8, 26, 80)


def suggested_neighborhood(grid: Grid) -> int:
    """Suggest 26 for a volume of thin slices, and else 8."""
    return 26 if grid.full_shape[1] > 1 and slice_step(grid) <= _THICK_SLICE else 8

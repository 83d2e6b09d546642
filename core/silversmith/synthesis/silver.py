"""Draw silver standards: whole, or one slice at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import DTypeLike, NDArray

from silversmith.contour.mesh import Mesh
from silversmith.contour.polygon import Polygon
from silversmith.image import on_grid
from silversmith.synthesis.canvas import Canvas, Index
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.planes import slice_index
from silversmith.synthesis.profile import ProfilePainter
from silversmith.synthesis.recipe import read_recipe, write_recipe
from silversmith.synthesis.settings import (
    MODALITY,
    MODEL,
    NEIGHBORHOOD,
    SEED,
    SIGMA,
    TEXTURE,
    ZONE,
    W,
)
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.tiling import Plane, store
from silversmith.synthesis.two_tissue import TwoTissuePainter
from silversmith.threads import cached_property, map_threads

Painter = ProfilePainter | TwoTissuePainter


@dataclass(frozen=True, eq=False)
class SilverStandard:
    """A synthetic image with its true segmentation.

    Attributes
    ----------
    image
        In the data type of the library's scans.
    truth
        The mask of the object.
    contour
        The exact outline, if the shape was given as a polygon or mesh.
    clipped
        The share of values that lay outside the range of that data type.
    options, seed
        The settings, with nothing left automatic.
    """

    image: xr.DataArray = field(repr=False)
    truth: xr.DataArray = field(repr=False)
    contour: Polygon | Mesh | None = field(repr=False)
    clipped: float
    options: Options
    seed: int
    _synthesizer: "Synthesizer" = field(repr=False)

    @cached_property
    def recipe(self) -> dict[str, Any]:
        """JSON values from which `regenerate` makes this image again."""
        source = self._synthesizer
        return write_recipe(source.library, source.shape, self.options, self.seed)

    @property
    def grey_map(self) -> xr.DataArray:
        """The means and their transitions (Fig. 3 of Lehmann et al.), made on first use."""
        return self._maps[0]

    @property
    def texture_map(self) -> xr.DataArray:
        """What is added to `grey_map` to give the image."""
        return self._maps[1]

    @cached_property
    def _maps(self) -> tuple[xr.DataArray, xr.DataArray]:
        return self._synthesizer.maps(self.options, self.seed)

    def _repr_png_(self) -> bytes:
        from silversmith.reports import palette, pictures

        truth = pictures.Outline(self.truth, "Truth", palette.color(1))
        return pictures.picture(self.image, [truth], at=pictures.busiest_slice(self.truth)).png


@dataclass(frozen=True, eq=False)
class Preview:
    """One slice of a silver standard, as (y, x) or (y, x, channel) arrays."""

    image: NDArray[Any]
    truth: NDArray[np.bool_]
    grey_map: NDArray[np.float32]
    texture_map: NDArray[np.float32]
    clipped: float
    options: Options


class Synthesizer:
    """Draws silver standards of one shape, and keeps what it has measured for the next draw.

    Its methods take the options of `synthesize`, and may be called from several threads.

    Examples
    --------
    >>> import silversmith as ss
    >>> from silversmith.synthesis.shapes import builtin_shape
    >>> ball = builtin_shape("blob", ss.Grid.create("zyx", (8, 48, 48)))
    >>> library = TextureLibrary.from_outlines([(ball * 100.0, ball)], rng=0)
    >>> synthesizer = Synthesizer(library, ball)
    >>> whole, one = synthesizer.draw(rng=1), synthesizer.preview({"z": 3}, rng=1)
    >>> np.array_equal(whole.image[3], one.image)
    True
    """

    def __init__(self, library: TextureLibrary, shape: Shape | xr.DataArray) -> None:
        self.library = library
        self._canvas = Canvas(Shape.of(shape))
        self.shape, self.grid = self._canvas.shape, self._canvas.grid

    def __reduce__(self) -> tuple[type["Synthesizer"], tuple[TextureLibrary, Shape]]:
        return type(self), (self.library, self.shape)

    def draw(
        self, *, rng: int | np.random.Generator | None = None, **options: Any
    ) -> SilverStandard:
        """Make a whole silver standard."""
        settled, seed = Options(**options).resolved(self.library, self.grid), seed_from(rng)
        painter = self._painter(settled, seed, None)
        image = self._empty(self.library.dtype)
        clipped = sum(self._each_slice(lambda index: store(*painter.paint(index), image[index])))
        return SilverStandard(
            self._on_grid(image),
            self.shape.mask.copy(),
            self.shape.contour,
            clipped / image.size,
            settled,
            seed,
            self,
        )

    def preview(
        self,
        position: Mapping[str, int] | None = None,
        *,
        rng: int | np.random.Generator | None = None,
        **options: Any,
    ) -> Preview:
        """Make only the slice at the indices `position`, exactly as `draw` would make it."""
        settled = Options(**options).resolved(self.library, self.grid)
        index = slice_index(self.grid, position or {})
        grey, texture = self._painter(settled, seed_from(rng), index).paint(index)
        image = np.empty(grey.shape, self.library.dtype)
        clipped = store(grey, texture, image) / image.size
        image, grey, texture = (self._plain(plane) for plane in (image, grey, texture))
        return Preview(image, self._canvas.mask[index], grey, texture, clipped, settled)

    def maps(self, options: Options, seed: int) -> tuple[xr.DataArray, xr.DataArray]:
        """Make the grey map and the texture map of a draw."""
        painter = self._painter(options.resolved(self.library, self.grid), seed, None)
        grey, texture = self._empty(np.float32), self._empty(np.float32)

        def paint(index: Index) -> int:
            grey[index], texture[index] = painter.paint(index)
            return 0

        self._each_slice(paint)
        return self._on_grid(grey), self._on_grid(texture)

    def _painter(self, options: Options, seed: int, only: Index | None) -> Painter:
        kind = ProfilePainter if options.model == "profile" else TwoTissuePainter
        return kind(self.library, self._canvas, options, seed, only)

    def _each_slice(self, work: Callable[[Index], int]) -> list[int]:
        phases, slices = self.grid.full_shape[:2]
        return map_threads(work, [(t, z) for t in range(phases) for z in range(slices)])

    def _empty(self, dtype: DTypeLike) -> NDArray[Any]:
        return np.empty((*self.grid.full_shape, self.library.channels), dtype)

    def _plain(self, values: Plane | NDArray[Any]) -> NDArray[Any]:
        return values[..., 0] if self.library.channels == 1 else values

    def _on_grid(self, values: NDArray[Any]) -> xr.DataArray:
        return on_grid(self._plain(values.reshape(*self.grid.shape, -1)), self.grid)


def synthesize(
    library: TextureLibrary,
    shape: Shape | xr.DataArray,
    *,
    model: str | None = MODEL.default,
    w: float = W.default,
    sigma: float = SIGMA.default,
    neighborhood: int | None = NEIGHBORHOOD.default,
    modality: str = MODALITY.default,
    texture: str = TEXTURE.default,
    zone: bool = ZONE.default,
    rng: int | np.random.Generator | None = None,
) -> SilverStandard:
    """Make a synthetic image in which the object has exactly the given shape.

    For many draws of one shape, a `Synthesizer` is quicker.

    Parameters
    ----------
    library
        The real tissue to imitate.
    shape
        A mask in 2D, 3D or 4D, or a `Shape` with an exact outline. The image takes its grid.
    model
        ``"profile"``, the default where the library has outlines, or ``"fourier"``, the
        two-tissue model of [1]_.
    w
        Half the width of the transition at the border, in pixels. In the profile model, 2 keeps
        the edge as it was measured.
    sigma
        The standard deviation of the phase noise, from 0 to π.
    neighborhood
        8, 26 or 80: the transition crosses only y and x, also z, or also t. By default 26 in a
        volume of thin slices, and else 8.
    modality
        In the two-tissue model: ``"ct"`` for one texture and mean, ``"mri"`` for one each slice.
    texture
        ``"fourier"``, or ``"quilt"`` for texture that no Fourier transform has touched.
    zone
        In the two-tissue model in 2D: whether to texture the border from the library's strips.
    rng
        A seed or generator.

    References
    ----------
    .. [1] T. M. Lehmann, J. Bredno and K. Spitzer, "Silver standards obtained from Fourier-based
       texture synthesis to evaluate segmentation procedures".

    Examples
    --------
    >>> import silversmith as ss
    >>> disc = ss.as_mask(np.hypot(*np.ogrid[-32:32, -32:32]) < 20, "yx")
    >>> library = TextureLibrary.from_outlines([(disc * 100.0, disc)], rng=0)
    >>> silver = synthesize(library, disc, model="fourier", w=0, rng=0)
    >>> np.unique(silver.image)
    array([  0., 100.])
    """
    return Synthesizer(library, shape).draw(
        model=model,
        w=w,
        sigma=sigma,
        neighborhood=neighborhood,
        modality=modality,
        texture=texture,
        zone=zone,
        rng=rng,
    )


def regenerate(recipe: Mapping[str, Any], library: TextureLibrary) -> SilverStandard:
    """Make a silver standard again from its `recipe` and the library that it was drawn from."""
    shape, options, seed = read_recipe(recipe, library)
    return Synthesizer(library, shape).draw(rng=seed, **vars(options))


def seed_from(rng: int | np.random.Generator | None) -> int:
    """Reduce any source of randomness to a seed that a recipe can hold."""
    if isinstance(rng, int | np.integer) and rng <= SEED.maximum:
        return SEED.check(rng)
    return int(np.random.default_rng(rng).integers(SEED.maximum + 1))

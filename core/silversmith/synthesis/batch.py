"""A numbered series of silver standards, any one of which can be made alone."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.pose import Pose
from silversmith.synthesis.settings import SEED
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.silver import Preview, SilverStandard, Synthesizer
from silversmith.threads import cached_property

_JITTER = 0.1


class Batch:
    """Silver standards that depend only on a seed and their number, so that any worker can draw.

    Parameters
    ----------
    library
        The real tissue to imitate.
    shapes
        The shapes, which the images take in turn.
    options
        The settings of every draw. They are checked against each shape at once.
    placement
        The ranges within which each image's shape is moved at random; without them it stays.
    seed
        The seed of the whole batch.

    Examples
    --------
    >>> from silversmith.synthesis.shapes import builtin_shape
    >>> star = builtin_shape("star", Grid.create("yx", (96, 96)))
    >>> library = TextureLibrary.from_outlines([(star * 100.0, star)], rng=0)
    >>> batch = Batch(library, [star], placement=Placement(), seed=4)
    >>> batch.draw(17).image.equals(batch.draw(17).image)
    True
    """

    def __init__(
        self,
        library: TextureLibrary,
        shapes: Sequence[Shape | xr.DataArray],
        *,
        options: Options | None = None,
        placement: Placement | None = None,
        seed: int = SEED.default,
    ) -> None:
        if not len(shapes):
            raise InputError("The batch has no shapes. Give at least one mask or outline.")
        self.library, self.placement, self.seed = library, placement, SEED.check(seed)
        self.shapes = tuple(Shape.of(shape) for shape in shapes)
        self.options = self._checked(options or Options())
        self._latest: tuple[int, Synthesizer] | None = None

    def draw(self, index: int) -> SilverStandard:
        """Make the silver standard with this number, counting from 0."""
        return self.synthesizer(index).draw(rng=self.seed_of(index), **vars(self.options))

    def preview(self, index: int, position: Mapping[str, int] | None = None) -> Preview:
        """Make only one slice of that silver standard."""
        options = vars(self.options)
        return self.synthesizer(index).preview(position, rng=self.seed_of(index), **options)

    def changed(self, *, options: Options | None = None, seed: int | None = None) -> Self:
        """Return the batch with other options or another seed, keeping what is already measured."""
        batch = copy(self)
        batch.options = self._checked(options or self.options)
        batch.seed = self.seed if seed is None else SEED.check(seed)
        if self.placement and batch.seed != self.seed:
            batch._latest = None
        return batch

    def synthesizer(self, index: int) -> Synthesizer:
        """The synthesizer of an image's shape."""
        number = index % len(self.shapes)
        key = index if self.placement else number
        latest = self._latest
        if latest is None or latest[0] != key:
            shape = self.shapes[number]
            if self.placement:
                shape = self.placement.apply(
                    shape, rng=np.random.default_rng([self.seed, index, 1])
                )
            latest = self._latest = key, Synthesizer(self.library, shape)
        return latest[1]

    def seed_of(self, index: int) -> int:
        """The seed of an image. Its remainder names the sample that the profile model paints."""
        count = len(self.library.samples) or 1
        rest = np.random.default_rng([self.seed, index]).integers(SEED.maximum // count)
        lap, number = divmod(index, len(self.shapes))
        return int(rest * count + self._dealt(lap, count)[number])

    def _dealt(self, lap: int, count: int) -> NDArray[np.int64]:
        """Deal a sample to each shape: all samples as often, and like sizes together."""
        first, stop = lap * len(self.shapes), (lap + 1) * len(self.shapes)
        decks = [
            np.random.default_rng([self.seed, deck, 2]).permutation(count)
            for deck in range(first // count, stop // count + 1)
        ]
        hand = np.concatenate(decks)[first % count :][: len(self.shapes)]
        if len(set(hand)) == 1:
            return hand
        from scipy.optimize import linear_sum_assignment

        # The jitter shuffles shapes that are much alike, so that none is tied to one scan.
        wanted, offered = self._axes
        wanted = np.random.default_rng([self.seed, lap, 3]).normal(wanted, _JITTER)
        return np.asarray(hand[linear_sum_assignment(-wanted @ offered[hand].T)[1]])

    @cached_property
    def _axes(self) -> list[NDArray[np.float64]]:
        """The logarithms of the short and long axis of each shape, and of each sample."""
        shapes = (np.expand_dims(s.mask.values, 0) for s in self.shapes)
        return [
            np.log([np.linalg.eigvalsh(Pose.of(mask).spread) for mask in masks]) / 2
            for masks in (shapes, (sample.mask for sample in self.library.samples))
        ]

    def _checked(self, options: Options) -> Options:
        for shape in self.shapes:
            options.resolved(self.library, Grid.of(shape.mask))
        return options

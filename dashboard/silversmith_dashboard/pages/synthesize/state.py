"""The choices on the Synthesize page, and the batch that they describe."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import param

from silversmith.errors import InputError
from silversmith.settings import Flag, Setting
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.settings import OPTION_SETTINGS, PLACEMENT_SETTINGS, SEED
from silversmith_dashboard.components.library_picker import OpenLibrary
from silversmith_dashboard.logs import explain
from silversmith_dashboard.pages.synthesize.design import SIZE, Subject, load_subject
from silversmith_dashboard.session import Session

T = TypeVar("T")

MOVED = Flag(
    "moved",
    "Move the shape at random",
    "Shift, rotate and scale the shape anew for each image.",
    default=False,
)
_SETTINGS: tuple[Setting[Any], ...] = (*OPTION_SETTINGS, *PLACEMENT_SETTINGS, SEED, SIZE, MOVED)


@dataclass(frozen=True)
class Design:
    """A batch that has not been saved, with what it imitates."""

    library: OpenLibrary
    subject: Subject
    batch: Batch


class SynthesizeState(param.Parameterized):
    """Has a parameter for each setting. Any change leads to a new `design`, or to a `problem`."""

    library = param.ClassSelector(class_=OpenLibrary)
    shape = param.String()

    design = param.ClassSelector(class_=Design)
    problem = param.String()

    def __init__(self, session: Session) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.session = session
        self._made: tuple[object, Design] | None = None
        for setting in _SETTINGS:
            setattr(self, setting.name, _recalled(session, setting))
        choices = ["library", "shape", *(setting.name for setting in _SETTINGS)]
        self.param.watch(lambda *_: self._redesign(), choices)

    @property
    def title(self) -> str:
        """A name for a batch of these choices."""
        return f"{self._chosen_library().name}, seed {getattr(self, SEED.name)}"

    def shown_design(self) -> Design:
        """The design on show, which lags behind the choices while a new one is made."""
        if not isinstance(self.design, Design):
            raise InputError(self.problem)
        return self.design

    def with_design(self, work: Callable[[Design], T], done: Callable[[T], object]) -> None:
        """Run `work` on a thread, with the design of the choices as they are now."""
        design = partial(self._design, self._chosen_library(), self.shape, self._values())
        self.session.run(lambda: work(design()), done)

    def _chosen_library(self) -> OpenLibrary:
        if not isinstance(self.library, OpenLibrary):
            raise InputError("No library is chosen. Make one on the Patches page.")
        return self.library

    def _values(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in _SETTINGS}

    def _redesign(self) -> None:
        if self.library is None or not self.shape:
            return
        values = self._values()
        changed = {
            s.name: json.dumps(values[s.name]) for s in _SETTINGS if values[s.name] != s.default
        }
        self.session.remember(shape=self.shape, **dict.fromkeys(values) | changed)
        self.session.run(
            partial(self._design, self.library, self.shape, values),
            lambda design: self.param.update(design=design, problem=""),
            key=self,
            failed=lambda error: self.param.update(design=None, problem=explain(error)),
            intermediate=True,
        )

    def _design(self, library: OpenLibrary, shape: str, values: dict[str, Any]) -> Design:
        def among(settings: tuple[Setting[Any], ...]) -> dict[str, Any]:
            return {setting.name: values[setting.name] for setting in settings}

        size, seed = values[SIZE.name], values[SEED.name]
        options = Options(**among(OPTION_SETTINGS))
        placement = Placement(**among(PLACEMENT_SETTINGS)) if values[MOVED.name] else None
        basis = library, shape, size, placement
        if (made := self._made) and made[0] == basis:
            # The shape's distances are the slow part, and a slider does not change them.
            subject, batch = made[1].subject, made[1].batch.changed(options=options, seed=seed)
        else:
            subject = load_subject(self.session.project, library, shape, size)
            batch = Batch(
                library.content, subject.shapes, options=options, placement=placement, seed=seed
            )
        design = Design(library, subject, batch)
        self._made = basis, design
        return design


for _setting in _SETTINGS:
    SynthesizeState.param.add_parameter(_setting.name, param.Parameter(_setting.default))


def _recalled(session: Session, setting: Setting[Any]) -> Any:
    """The value that the URL holds, if it is a good one."""
    try:
        return setting.check(json.loads(session.query.get(setting.name, "")))
    except ValueError:
        return setting.default

"""The choices on the Synthesize page, and the batch that they describe."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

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

    def chosen_design(self) -> Design:
        """The design on show, for an action that needs one."""
        if not isinstance(self.design, Design):
            raise InputError(self.problem or "No library is chosen. Make one on the Patches page.")
        return self.design

    def _redesign(self) -> None:
        if self.library is None or not self.shape:
            return
        values = self._values(_SETTINGS)
        changed = {
            s.name: json.dumps(values[s.name]) for s in _SETTINGS if values[s.name] != s.default
        }
        self.session.remember(shape=self.shape, **dict.fromkeys(values) | changed)
        options = Options(**self._values(OPTION_SETTINGS))
        placement = Placement(**self._values(PLACEMENT_SETTINGS)) if values[MOVED.name] else None
        basis = self.library, self.shape, values[SIZE.name], placement
        self.session.run(
            partial(self._design, basis, options, values[SEED.name]),
            lambda design: self.param.update(design=design, problem=""),
            key=self,
            failed=lambda error: self.param.update(design=None, problem=explain(error)),
            intermediate=True,
        )

    def _design(
        self, basis: tuple[OpenLibrary, str, str, Placement | None], options: Options, seed: int
    ) -> Design:
        library, shape, size, placement = basis
        if self._made is not None and self._made[0] == basis:
            # The shape's distances are the slow part, and a slider does not change them.
            subject, batch = self._made[1].subject, self._made[1].batch
            batch = batch.changed(options=options, seed=seed)
        else:
            subject = load_subject(self.session.project, library, shape, size)
            batch = Batch(
                library.content, subject.shapes, options=options, placement=placement, seed=seed
            )
        self._made = basis, Design(library, subject, batch)
        return self._made[1]

    def _values(self, settings: tuple[Setting[Any], ...]) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in settings}


for _setting in _SETTINGS:
    SynthesizeState.param.add_parameter(_setting.name, param.Parameter(_setting.default))


def _recalled(session: Session, setting: Setting[Any]) -> Any:
    """The value that the URL holds, if it is a good one."""
    try:
        return setting.check(json.loads(session.query.get(setting.name, "")))
    except ValueError:
        return setting.default

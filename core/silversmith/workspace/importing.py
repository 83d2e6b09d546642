"""From uploaded files to a project's scans, asking only where a file has two readings."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import xarray as xr

from silversmith.errors import AmbiguousInputError, InputError
from silversmith.io.interpret import place_on
from silversmith.io.inventory import Question, Source, take_inventory
from silversmith.io.labels import levels_of
from silversmith.io.request import problem_of
from silversmith.progress import Progress, silent
from silversmith.reports.pictures import Picture
from silversmith.workspace.pairing import Pairing
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.settings import LONGEST_NAME
from silversmith.workspace.sources import IMAGE, RESAMPLE_MASK, Content, preview, read_source
from silversmith.workspace.uploads import Upload

_PREVIEW_SIDE = 216
# A whole-body atlas has fewer. More are instances, such as nuclei, which would flood every list.
_MOST_LABELS_NAMED = 120
_ABOUT_MASKS = (IMAGE, "foreground", "threshold")
_COLUMNS_OF_SCANS = """
    SELECT name, "from" FROM sqlite_master, pragma_foreign_key_list(name) WHERE "table" = 'scans'
"""


@dataclass
class News:
    """The scans that were added, why others were refused, and the files that are no images."""

    added: list[Scan] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


class Import:
    """One upload on its way into a project. One thread at a time may use it.

    Parameters
    ----------
    kind
        ``"image"`` or ``"mask"`` to take every file as that; None to tell from its values.

    Attributes
    ----------
    questions
        What waits for `answer`. Masks wait until all images are in, to be paired with them.
    """

    def __init__(self, project: Project, upload: Upload, kind: str | None = None) -> None:
        self.questions: list[Question] = []
        self._scans, self._upload, self._kind = Scans(project), upload, kind
        self._news = News()
        self._unread: deque[Source] | None = None
        self._drawings: deque[Source] = deque()
        self._asked_of: dict[Question, Source] = {}
        self._titles: dict[int, str] = {}
        self._images: list[tuple[Scan, str, bool]] = []
        self._endings: Counter[str] = Counter()

    def advance(self, progress: Progress = silent) -> None:
        """Add all that needs no answer. The files are deleted once no question is left."""
        if self._unread is None:
            self._unread = deque(self._take_inventory())
        done, self._images = 0, []
        while queue := self._unread or (None if self._images_wait() else self._drawings):
            progress(done, done + len(self._unread) + len(self._drawings))
            source = queue.popleft()
            with self._noting(source):
                done += self._add(source, drawings_too=queue is self._drawings)
        if not self.questions:
            self._upload.discard()

    def abandon(self) -> None:
        """Leave out all that has not been added yet."""
        self._unread = deque()
        self._drawings.clear()
        self.questions.clear()
        self._upload.discard()

    def take_news(self) -> News:
        """What has happened since this was last called."""
        news, self._news = self._news, News()
        return news

    def answer(self, question: Question, choice: str | None, *, alike_too: bool = False) -> None:
        """Settle a question by the words of a choice, or with None leave its files out."""
        for each in [question, *(self.alike(question) if alike_too else [])]:
            if choice is None or choice in each.choices:
                self._settle(each, [] if choice is None else each.choices[choice])

    def answer_with(self, question: Question, value: Any, *, alike_too: bool = False) -> None:
        """Settle a question about a reading option with a value that it does not offer."""
        for each in [question, *(self.alike(question) if alike_too else [])]:
            self._settle(each, [self._asked_of[each].with_options(**{each.option: value})])

    def alike(self, question: Question) -> list[Question]:
        """The other questions that the same answer could settle."""
        others = (each for each in self.questions if each is not question)
        return [each for each in others if _gist(each) == _gist(question)]

    def preview(self, sources: Sequence[Source]) -> list[Picture]:
        """What a choice would give, as far as that needs no further answer."""
        side = _PREVIEW_SIDE // min(2, len(sources))
        pictures = (preview(each, self._kind, self._scans, side=side) for each in sources[:4])
        return [each for each in pictures if each is not None]

    def _take_inventory(self) -> list[Source]:
        found = take_inventory(self._upload.folder)
        self.questions += found.questions
        self._news.refusals += found.refusals
        self._news.skipped += found.skipped
        if not (found.sources or found.questions or found.refusals):
            self._news.refusals.append(
                "The upload holds no image. Add scans, masks or a DICOM folder."
            )
        self._endings.update(_last(source.title, 2) for source in found.sources)
        return found.sources

    def _images_wait(self) -> bool:
        return any(each.option not in _ABOUT_MASKS for each in self.questions)

    def _settle(self, question: Question, sources: Sequence[Source]) -> None:
        if question in self.questions and self._unread is not None:
            self.questions.remove(question)
            self._unread += sources

    @contextmanager
    def _noting(self, source: Source) -> Iterator[None]:
        """Turn what stops one file into a question or a refusal, so that the others go on."""
        try:
            yield
        except AmbiguousInputError as error:
            options = {words: {error.option: value} for words, value in error.choices.items()}
            if self._kind is None and error.option in _ABOUT_MASKS:
                options["it is an image"] = {"kind": "image"}
            self._ask(source, problem_of(error), error.option, options)
        except InputError as error:
            self._news.refusals.append(str(error))

    def _ask(self, source: Source, text: str, option: str, choices: dict[str, Any]) -> None:
        offered = {words: [source.with_options(**options)] for words, options in choices.items()}
        if option == "series":
            offered["all of them"] = [each for [each] in offered.values()]
        self.questions.append(question := Question(text, offered, option))
        self._asked_of[question] = source

    def _add(self, source: Source, *, drawings_too: bool) -> bool:
        content = read_source(source, self._kind)
        if content.kind == "image":
            image = self._scans.add(self._name(source), content.first)
            self._titles[image.id] = source.title
            self._news.added.append(image)
        elif drawings_too:
            self._add_drawing(source, content)
        else:
            self._drawings.append(source)
        return content.kind == "image" or drawings_too

    def _add_drawing(self, source: Source, content: Content) -> None:
        image_id = source.options.get(IMAGE)
        if image_id is None and (image_id := self._pair(source, content.first)) is None:
            return
        name = _last(source.title, 1) if image_id else self._name(source)
        for structure, array in content.arrays.items():
            self._news.added.append(
                add_drawing(
                    self._scans,
                    (f"{name}: {structure}" if structure else name)[-LONGEST_NAME:],
                    array,
                    image_id or None,
                    resample=bool(source.options.get(RESAMPLE_MASK)),
                )
            )

    def _pair(self, source: Source, mask: xr.DataArray) -> int | None:
        """The id of a mask's image, 0 if it has none, or None if the user was asked."""
        self._images = self._images or [
            (image, self._titles.get(image.id, image.name), image.id in self._titles)
            for image in self._scans.all(kind="image")
        ]
        pairing = Pairing(mask, source.title, self._images, self._scans.load)
        if pairing.certain:
            return pairing.fitting[0].id
        names = Counter(image.name for image in pairing.fitting)
        choices: dict[str, Any] = {
            f"on {image.name}" + f" (no. {image.id})" * (names[image.name] > 1): {IMAGE: image.id}
            for image in pairing.fitting
        }
        text = f"{source.name} is a mask. Which scan was it drawn on?"
        for image, reason in pairing.misfits:
            with suppress(InputError):  # a picture of another size cannot even be resampled
                place_on(mask, self._scans.load(image.id), resample=True)
                choices[f"resampled onto {image.name}"] = {IMAGE: image.id, RESAMPLE_MASK: True}
                text = reason
        if not choices:
            return 0
        self._ask(source, text, IMAGE, choices | {"on its own": {IMAGE: 0}})
        return None

    def _name(self, source: Source) -> str:
        short = _last(source.title, 2)
        name = short if self._endings[short] < 2 else source.title
        series = source.options.get("series")
        return (name if series is None else f"{name} ({series})")[-LONGEST_NAME:]


def add_drawing(
    scans: Scans,
    name: str,
    array: xr.DataArray,
    image_id: int | None,
    *,
    resample: bool = False,
    details: Mapping[str, Any] | None = None,
) -> Scan:
    """Store a mask or a label map with the names of its labels, on its image if it has one."""
    if image_id is not None:
        array = place_on(array, scans.load(image_id), resample=resample)
    names = array.attrs.get("names") or _numbered_names(array)
    return scans.add(
        name,
        array,
        kind="mask" if array.dtype == bool else "labels",
        image_id=image_id,
        details=dict(details or {}) | ({"names": names} if names else {}),
    )


def move_drawing(
    project: Project, drawing: Scan, image_id: int | None, *, resample: bool = False
) -> Scan:
    """Put a mask or a label map on another image, or on none.

    The original stays too if it was resampled, if its polygon does not fit the new grid, or if
    other work builds on it.
    """
    scans = Scans(project)
    array = scans.load(drawing.id).assign_attrs(names=drawing.details.get("names"))
    same_grid = image_id is None or scans.get(image_id).grid.to_dict() == drawing.grid.to_dict()
    details = drawing.details if same_grid else None
    moved = add_drawing(scans, drawing.name, array, image_id, resample=resample, details=details)
    lossy = resample or ("rings" in drawing.details and not same_grid)
    with project.write() as db:
        uses = (
            db.value(f'SELECT 1 FROM "{table}" WHERE "{column}" = ?', drawing.id)
            for table, column in db.execute(_COLUMNS_OF_SCANS).fetchall()
        )
        if not lossy and not any(uses):
            scans.delete(drawing.id)
    return moved


def _numbered_names(array: xr.DataArray) -> dict[int, str]:
    """Pages offer a label map's structures by name, and most formats have no place for names."""
    labels = [] if array.dtype == bool else [level for level in levels_of(array.values) if level]
    return {label: f"Label {label}" for label in labels if len(labels) <= _MOST_LABELS_NAMED}


def _gist(question: Question) -> tuple[str, set[str]]:
    return question.option, set(question.choices)


def _last(path: str, parts: int) -> str:
    return "/".join(path.split("/")[-parts:])

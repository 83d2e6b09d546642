"""Uploads while they are being added: progress, refusals, and questions with previews."""

import threading
from collections.abc import Callable
from functools import partial

import panel as pn
import panel_material_ui as pmui

from silversmith.errors import CancelledError
from silversmith.io.inventory import Question
from silversmith.io.numbers import typed_number
from silversmith.workspace.importing import Import, News
from silversmith.workspace.scans import Scan
from silversmith.workspace.uploads import Upload
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.gallery import Card, Gallery
from silversmith_dashboard.components.layout import Part, Slot, card, fields
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.logs import explain
from silversmith_dashboard.session import Session

_LISTED = 5
_PREVIEWED = 24
_TYPED = {
    "threshold": "The lowest value that is object",
    "spacing": "The distance between slices, in mm",
    "missing": "The value to put in their place",
}

_Asking = tuple[Import, Question, list[Card]]


class Arrivals:
    """Adds uploads in the order in which they came.

    Parameters
    ----------
    on_added : callable
        Takes the scans that have been added.
    on_question : callable
        Takes the panel that asks a question, or None once there is none.
    """

    def __init__(
        self,
        session: Session,
        on_added: Callable[[list[Scan]], object],
        on_question: Callable[[Part | None], object],
    ) -> None:
        self._session, self._on_added, self._on_question = session, on_added, on_question
        self._imports: list[Import] = []
        self._cancelled = threading.Event()
        self._label = text(muted=True, align="center")
        self._progress, self._problems = Slot(), Slot()
        self.status = pn.Column(self._progress, self._problems, sizing_mode="stretch_width")
        session.on_close(partial(session.run, self._abandon))

    def add(self, upload: Upload, kind: str | None) -> None:
        self._problems.show()
        self._work(partial(self._imports.append, Import(self._session.project, upload, kind)))

    def _work(self, change: Callable[[], object]) -> None:
        """Make a change to the imports, and take them as far as they go. One runs at a time."""
        self._cancelled.clear()
        self._label.object = "Reading the files"
        cancel = button("Cancel", self._cancelled.set, kind="quiet", width=64)
        self._progress.show(fields(self._label, cancel))
        self._on_question(None)
        self._session.run(partial(self._advance, change), self._show, failed=self._failed)

    def _advance(self, change: Callable[[], object]) -> tuple[News, _Asking | None]:
        change()
        news, waiting = News(), []
        for each in self._imports:
            try:
                each.advance(self._report)
            except CancelledError:
                each.abandon()
            except Exception as error:
                each.abandon()
                news.refusals.append(explain(error))
            taken = each.take_news()
            news.added += taken.added
            news.refusals += taken.refusals
            news.skipped += taken.skipped
            waiting += [each] if each.questions else []
        self._imports[:] = waiting
        if not waiting:
            return news, None
        asker, question = waiting[0], waiting[0].questions[0]
        return news, (asker, question, _cards(asker, question))

    def _abandon(self) -> None:
        """Delete the files that still wait for an answer, as their headers may name patients."""
        while self._imports:
            self._imports.pop().abandon()

    def _report(self, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        label = f"Reading {done + 1} of {total}"
        self._session.soon(partial(self._label.param.update, object=label))

    def _failed(self, error: BaseException) -> None:
        self._progress.show()
        self._session.fail(error)

    def _show(self, outcome: tuple[News, _Asking | None]) -> None:
        news, asking = outcome
        self._progress.show()
        notes: list[Part] = [problem(_few(news.refusals, "\n\n"))] if news.refusals else []
        if news.skipped:
            notes.append(text(f"Not images, so left out: {_few(news.skipped, ', ')}", muted=True))
        if notes:
            dismiss = button("Dismiss", self._problems.show, kind="quiet", height=24)
            self._problems.show(*self._problems.objects[:-1], *notes, dismiss)
        if news.added:
            self._on_added(news.added)
        self._on_question(asking and self._ask(*asking))

    def _ask(self, asker: Import, question: Question, cards: list[Card]) -> Part:
        others = len(asker.alike(question))
        alike = pmui.Checkbox(
            label=f"Do the same for {others} more like it", value=True, size="small", margin=(0, 10)
        )

        def choose(words: str | None) -> None:
            self._work(partial(asker.answer, question, words, alike_too=alike.value))

        def typed(answer: str) -> None:
            number = typed_number(answer)
            value = {"z": number} if question.option == "spacing" else number
            self._work(partial(asker.answer_with, question, value, alike_too=alike.value))

        actions: list[Part] = [button("Leave it out", partial(choose, None), width=120)]
        if label := _TYPED.get(question.option):
            enter = partial(self._session.prompt, label, "Use it", typed)
            actions.insert(0, button("Another value", enter, width=130))
        return card(
            "Click the right reading",
            text(question.text),
            fields(*actions, *([alike] if others else [])),
            Gallery(cards, on_select=choose, actions={"Choose": choose}, side=240),
        )


def _cards(asker: Import, question: Question) -> list[Card]:
    return [
        Card(
            words,
            asker.preview(sources) if place < _PREVIEWED else [],
            words[:1].upper() + words[1:],
        )
        for place, (words, sources) in enumerate(question.choices.items())
    ]


def _few(items: list[str], between: str) -> str:
    more = [f"and {len(items) - _LISTED} more"] if len(items) > _LISTED else []
    return between.join(items[:_LISTED] + more)

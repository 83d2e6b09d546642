"""Cards of small pictures, whose captions stay text."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import param

from silversmith.reports.pictures import Picture
from silversmith_dashboard.components.scripted import Scripted


@dataclass(frozen=True)
class Card:
    """Pictures of one thing. Callbacks are given its `key`, which the browser never sees."""

    key: Any
    pictures: Sequence[Picture]
    title: str = ""
    text: str = ""
    _: KW_ONLY
    color: str | None = None


class Gallery(Scripted):
    """Cards that flow in rows.

    Parameters
    ----------
    on_select : callable, optional
        Takes the key of the card that is clicked.
    actions : mapping, optional
        Buttons on every card: by label, a function that takes the card's key.
    empty : str
        What to say when there are no cards.
    side : int
        The height of a picture on screen, in pixels.
    """

    content = param.Dict(doc="The cards and buttons, as the browser gets them.")

    _script = "gallery.js"
    _styles = ("gallery.css",)

    def __init__(
        self,
        cards: Sequence[Card] = (),
        *,
        on_select: Callable[[Any], object] | None = None,
        actions: Mapping[str, Callable[[Any], object]] | None = None,
        empty: str = "",
        side: int = 160,
        **params: Any,
    ) -> None:
        super().__init__(**params)
        self._on_select, self._actions = on_select, actions or {}
        self._frame = {
            "actions": list(self._actions),
            "selectable": on_select is not None,
            "empty": empty,
            "side": side,
        }
        self._keys: list[Any] = []
        self._version = 0
        self.show(cards)

    def show(self, cards: Sequence[Card]) -> None:  # type: ignore[override]
        """Replace the cards."""
        self._keys = [card.key for card in cards]
        content = self._frame | {"cards": list(map(_sent, cards))}
        if self.content != content | {"version": self._version}:
            self._version += 1
            self.content = content | {"version": self._version}

    def _handle_msg(self, data: Any) -> None:
        # A click that was meant for earlier cards must not fall on whichever card is there now.
        callback = self._actions.get(data["action"]) if "action" in data else self._on_select
        if callback is not None and data["version"] == self._version:
            callback(self._keys[data["card"]])


def _sent(card: Card) -> dict[str, Any]:
    pictures = [
        {"png": base64.b64encode(each.png).decode(), "caption": each.caption}
        for each in card.pictures
    ]
    legend = dict(entry for each in card.pictures for entry in each.legend if entry[0])
    return {
        "pictures": pictures,
        "legend": list(legend.items()),
        "title": card.title,
        "text": card.text,
        "color": card.color,
    }

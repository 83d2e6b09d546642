"""The page's line to the browser around it: notices, questions, the URL and downloads."""

from collections.abc import Callable
from typing import Any

import param

from silversmith_dashboard.components.scripted import Scripted


class Shell(Scripted):
    """Carries commands to ``static/shell.js``, holding them back until it listens."""

    busy = param.Boolean(doc="Whether background work is under way.")
    health = param.String(doc="The URL to ask while the connection is lost.")

    _script = "shell.js"

    def __init__(self, on_listening: Callable[[], object], **params: Any) -> None:
        super().__init__(sizing_mode="fixed", width=0, height=0, margin=0, **params)
        self._on_listening = on_listening
        self._held: list[dict[str, object]] | None = []
        self._answered: Callable[[str], object] | None = None

    def send(self, command: str, **arguments: object) -> None:
        """Have the browser carry out a command."""
        message = {"command": command, **arguments}
        if self._held is None:
            self._send_msg(message)
        else:
            self._held.append(message)

    def ask(
        self, question: str, verb: str, text: str | None, answered: Callable[[str], object]
    ) -> None:
        """Open a dialog, with an input unless `text` is None."""
        self._answered = answered
        self.send("ask", question=question, verb=verb, text=text)

    def _handle_msg(self, data: Any) -> None:
        if data == "listening":
            held, self._held = self._held or [], None
            for message in held:
                self._send_msg(message)
            self._on_listening()
        elif self._answered is not None:
            answered, self._answered = self._answered, None
            if data["confirmed"]:
                answered(str(data["text"]))

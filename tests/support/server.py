"""A real server process, started as users start it."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from silversmith.workspace.workspace import Workspace
from support.waiting import eventually

PATIENCE = 120
_LINK = re.compile(r"^    (http\S+)$", re.MULTILINE)


class Server:
    """``silversmith serve`` on loopback. It keeps its port when it is started again."""

    def __init__(self, root, *options, program="silversmith", port=0, wrapper=(), environment=None):
        self.root = Path(root)
        self.port = port
        self._command = [*wrapper, sys.executable, "-m", program, "serve", "--workspace", self.root]
        self._command += ["--no-browser", "--no-warm-up", *options]
        self._environment = {"PYTHONPATH": str(Path(__file__).parents[1]), **(environment or {})}
        self._prefix = options[options.index("--prefix") + 1] if "--prefix" in options else ""
        self._log = self.root.with_name(f"{self.root.name}.log")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self.port)],
                stdout=log,
                stderr=subprocess.STDOUT,
                env=os.environ | self._environment,
                process_group=0,
            )
        try:
            self.link = eventually(self._printed_link, timeout=5 * PATIENCE)
        except BaseException:
            self.kill()
            raise
        self.port = self.port or urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}{self._prefix}/"
        self.workspace = Workspace(self.root)
        return self

    def _printed_link(self):
        assert self.process.poll() is None, f"The server ended:\n{self.log}"
        return (match := _LINK.search(self.log)) and match[1]

    @property
    def log(self):
        return self._log.read_text()

    def client(self, person=None):
        """Return an HTTP client that is signed in as a `Lab`'s person, or not at all."""
        cookies = person and person.cookies
        return httpx.Client(
            base_url=self.url, cookies=cookies, timeout=PATIENCE, trust_env=False, verify=False
        )

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.kill()

    def kill(self):
        """End the server and its workers at once, as a power cut would."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

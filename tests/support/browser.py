"""Chromium, and a tab that notes everything that a page should never do."""

import re
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urljoin, urlsplit

from playwright.sync_api import Error, expect, sync_playwright

from support.server import PATIENCE

# Every other name fails to resolve, so that no test can reach an outside host.
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
# Tests provoke refusals and outages on purpose, and check those themselves.
_PROVOKED = re.compile(r"status of (4\d\d|507)|net::ERR_|WebSocket connection to")


@contextmanager
def launch_chromium():
    """Start the Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    expect.set_options(timeout=PATIENCE * 500)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(found, None),
            args=[_OFFLINE, "--no-proxy-server", "--enable-unsafe-swiftshader"],
        )
        yield browser
        browser.close()


class Tab:
    """One Playwright `page` of the app, and its `faults`: script errors and outside requests."""

    def __init__(self, context, url, project=None):
        self.url, self.project, self.faults = url, project, []
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE * 500)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        self.page.on("console", self._note_console)
        self.page.on("request", self._note_request)

    def _note_console(self, message):
        if message.type == "error" and not _PROVOKED.search(message.text):
            self.faults.append(message.text)

    def _note_request(self, request):
        url = urlsplit(request.url)
        if url.scheme in {"http", "https"} and url.hostname not in {"127.0.0.1", "localhost"}:
            self.faults.append(f"Request to an outside host: {request.url}")

    def add_lag(self, milliseconds):
        script = Path(__file__).with_name("lag.js").read_text()
        self.page.add_init_script(f"{{ const LONGEST_MS = {milliseconds}; {script} }}")

    def open(self, name, **query):
        """Open a page in the tab's project, and return the Playwright page once it is usable."""
        if self.project is not None:
            query = {"project": self.project.id, **query}
        answer = self.page.goto(urljoin(self.url, f"{name}?{urlencode(query)}"))
        assert answer.ok, self.page.inner_text("body")
        return self.ready()

    def mount(self, build, **query):
        """Open a page drawn by ``build(session)``, a function in a module of ``tests/support``."""
        return self.open("bench", build=f"{build.__module__}:{build.__name__}", **query)

    def ready(self):
        try:
            self.page.wait_for_selector("body.ready:not(.busy)")
        except Error as error:
            state = self.page.locator("body").get_attribute("class")
            error.add_note(f"{self.page.url} is {state!r}, with the faults {self.faults}")
            raise
        return self.page

    def reload(self):
        self.page.reload()
        return self.ready()

    def use_theme(self, theme):
        """Choose "light" or "dark" for the pages opened from now on."""
        cookie = {"name": "silversmith-theme", "value": theme, "url": self.url}
        self.page.context.add_cookies([cookie])

    def unnamed_controls(self):
        """Return the markup of each control that a screen reader would have no name for."""
        roles = ("button", "checkbox", "combobox", "link", "slider", "switch", "textbox")
        unnamed = (self.page.get_by_role(role, name=re.compile(r"^$")) for role in roles)
        markup = "(all) => all.map((control) => control.outerHTML)"
        return [found for locator in unnamed for found in locator.evaluate_all(markup)]

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def choose(self, label, option):
        """Pick an option of the list with that label."""
        self.page.get_by_role("combobox", name=label).click()
        self.option(option).click()

    def option(self, name):
        """An option of the open list, whose role depends on the version of Material."""
        by_role = partial(self.page.get_by_role, name=name, exact=True)
        return by_role("option").or_(by_role("menuitem"))

    def answer(self, text=None):
        """Confirm the open dialog, after typing `text` if it asks for some."""
        if text is not None:
            self.page.locator("#question input").fill(text)
        self.page.locator("#question [value=confirmed]").click()

    def expect_notice(self, text):
        expect(self.page.locator("#notices")).to_contain_text(text)

    def download(self, label):
        """Press a button, and return Playwright's download."""
        with self.page.expect_download() as started:
            self.click(label)
        return started.value


def new_profile(browser):
    """Return a browser context with its own cookies, on a small laptop's screen."""
    return browser.new_context(viewport={"width": 1366, "height": 768}, ignore_https_errors=True)

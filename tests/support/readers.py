"""The reading pages as a reader works them."""

from playwright.sync_api import expect

from support.panes import Pane


class ReaderPage:
    """A tab on a personal link."""

    def __init__(self, tab, link):
        self.tab, self.page = tab, tab.page
        self.page.goto(link)

    @property
    def pane(self):
        return Pane(self.page)

    def expect(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def consent(self):
        self.page.get_by_label("Under 1 year").check()
        self.page.get_by_label("agree to take part").check()
        self.tab.click("Begin")
        self.expect("Trial 1 of")

    def start(self, button="Start"):
        self.tab.click(button)
        self.tab.ready()

    def key(self, *keys):
        self.page.locator(".board").focus()
        for key in keys:
            self.page.keyboard.press(key)

    def outline(self, top, left, bottom, right):
        """Draw a polygon round the pixels of a box, ends included."""
        top, left, bottom, right = top - 0.5, left - 0.5, bottom + 0.5, right + 0.5
        self.key("p")
        self.pane.click((top, left), (top, right), (bottom, right), (bottom, left))
        self.page.keyboard.press("Enter")

    def expect_saved(self, edits):
        expect(self.page.locator(".editor")).to_have_attribute("data-revision", str(edits))

    def submit(self, button="Submit", confirmation="Submit for good"):
        self.tab.click(button)
        self.tab.click(confirmation)

    def answer(self, *numbers):
        """Answer the scales on the page, on which nothing may be preselected."""
        expect(self.page.locator(".scale")).to_have_count(len(numbers))
        expect(self.page.locator(".scale :checked")).to_have_count(0)
        for scale, number in zip(self.page.locator(".scale").all(), numbers, strict=True):
            scale.get_by_label(str(number), exact=True).check()
        with self.page.expect_navigation():
            self.tab.click("Continue")

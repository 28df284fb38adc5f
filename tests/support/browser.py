"""A PM at the web page, with the same user's API at hand to set the scene."""

import copy
import re
import shutil
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

TIMEOUT_MS = 60_000
AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
FINDINGS = """async () => (await axe.run(document, {resultTypes: ["violations"]})).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes.map((node) => node.html).slice(0, 3)}`)"""
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".scroll, dialog")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className)"""
THUMB_PX = 44
PHONE_PX = 800
# A link in running text is exempt, as in WCAG 2.5.5: a larger one would cover its neighbours.
TOO_SMALL = """(thumb) => [...(document.querySelector("dialog[open]") ?? document)
    .querySelectorAll("a[href], button, summary, select, textarea, input")]
    .map((each) => each.matches("[type=checkbox], [type=radio]") && each.labels[0] || each)
    .filter((each) => each.checkVisibility({visibilityProperty: true}))
    .filter((each) => !each.matches(".unseen, .prose a, .citation"))
    .filter((each) => getComputedStyle(each).display !== "inline"
        || ![...each.parentNode.childNodes].some((node) => /\\p{L}/u.test(node.data ?? "")))
    .flatMap((each) => {
        const box = each.getBoundingClientRect(), reach = getComputedStyle(each, "::after");
        const size = ["width", "height"].map((side) => Math.round(
            Math.max(box[side], reach.position === "absolute" ? parseFloat(reach[side]) : 0)));
        return Math.min(...size) < thumb ? [`${size} ${each.outerHTML.slice(0, 150)}`] : [];
    })"""


def chromium_path():
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first
    return next(filter(None, map(shutil.which, names)), None)


@cache
def _axe():
    return AXE.read_text()


class App:
    def __init__(self, browser, stack, **options):
        self.url = stack.url
        self.pm = stack.pm()
        self.token = stack.tokens.issue(self.pm.user_id)
        self.context = browser.new_context(**{"viewport": {"width": 1360, "height": 860}} | options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self._errors = []
        self._expected = []
        self.page = self._new_page()

    def _new_page(self):
        page = self.context.new_page()
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("console", lambda m: m.type == "error" and self._errors.append(m.text))
        return page

    def new_tab(self, path):
        """The same PM, in another tab of the same browser."""
        tab = copy.copy(self)
        tab.page = self._new_page()
        tab.open(path)
        return tab

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        self.pm.http.close()
        unexpected = [e for e in self._errors if not any(re.search(x, e) for x in self._expected)]
        assert not unexpected, unexpected

    def expect_errors(self, *patterns):
        """The browser logs every refused request, even one that the page handles."""
        self._expected += patterns

    def open(self, path="/"):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}{path}#token={self.token}")

    @property
    def top(self):
        """The open dialog, or else the page."""
        dialog = self.page.get_by_role("dialog")
        return dialog if dialog.count() else self.page

    def button(self, name):
        return self.top.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).last.click()

    def submit(self, name):
        """Press a dialog's button, and wait for the dialog to go."""
        self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def go(self, name):
        """Follow a link of the sidebar, or a document's tab."""
        self.page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()

    def field(self, label):
        return self.top.get_by_label(label).first

    def choose(self, name):
        self.top.get_by_role("radio", name=name, exact=True).check()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def has_status(self, *badges):
        expect(self.page.locator(".topbar .badge")).to_have_text(list(badges))

    @property
    def message_box(self):
        return self.page.get_by_role("textbox", name="Message")

    @property
    def editor(self):
        return self.page.get_by_role("textbox", name="Markdown")

    def send(self, text, mode="Message", reason=None):
        self.choose(mode)
        self.message_box.fill(text)
        if reason:
            self.field("Reason").fill(reason)
        self.press("Send")
        expect(self.message_box).to_have_value("")

    def audit(self, screen):
        """No serious axe finding, and all fits."""
        expect(self.page.get_by_text("Loading…")).to_have_count(0)
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(_axe())
        findings = self.page.evaluate(FINDINGS)
        assert not findings, f"{screen}: {findings}"
        self.fits(screen)

    def fits(self, screen):
        """Nothing is wider than its window, and on a phone no target is smaller than a thumb."""
        too_wide = self.page.evaluate(TOO_WIDE)
        assert not too_wide, f"{screen}: {too_wide}"
        if self.page.viewport_size["width"] <= PHONE_PX:
            too_small = self.page.evaluate(TOO_SMALL, THUMB_PX)
            assert not too_small, f"{screen}: {too_small}"

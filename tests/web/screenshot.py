"""Take the README's picture, of the sample's trace: python -m tests.web.screenshot"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.browser import App, chromium_path
from tests.support.stack import running_stack

PICTURE = Path(__file__).parents[2] / "docs/screenshot.png"
WINDOW = {"viewport": {"width": 1360, "height": 960}, "device_scale_factor": 1.5}


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        running_stack(Path(home), None) as stack,
        sync_playwright() as playwright,
        App(playwright.chromium.launch(executable_path=chromium_path()), stack, **WINDOW) as app,
    ):
        app.open()
        app.press("Explore a sample project")
        app.page.get_by_text("In Progress", exact=True).wait_for()
        app.audit("trace")
        trace = app.page.get_by_role("region", name="Trace", exact=True)
        trace.evaluate("(each) => each.scrollIntoView({block: 'center'})")
        app.page.mouse.move(0, 0)
        taken = Image.open(io.BytesIO(app.page.screenshot(animations="disabled")))
    # A palette makes the file much smaller, and a page has few colours.
    taken.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()

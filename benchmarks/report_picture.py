"""Redraw docs/figures/report.png: ``python -m benchmarks.report_picture``."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from skbiomarker.report import run_demo

_TARGET = Path(__file__).parents[1] / "docs" / "figures" / "report.png"
_WIDTH, _HEIGHT, _GAP = 1000, 1120, 12


def main() -> None:
    """Put the top of the demo's report beside its plots."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": _WIDTH, "height": _HEIGHT})
        page.set_content(run_demo().to_html())
        page.add_style_tag(content=".cards figure:nth-child(n+3) { display: none }")
        picture = Image.new("RGB", (2 * _WIDTH + _GAP, _HEIGHT), "#dfe3e8")
        picture.paste(Image.open(io.BytesIO(page.screenshot())))
        page.evaluate("scrollTo(0, document.getElementById('hits').offsetTop + 2)")
        picture.paste(Image.open(io.BytesIO(page.screenshot())), (_WIDTH + _GAP, 0))
    picture.save(_TARGET, optimize=True)


if __name__ == "__main__":
    main()

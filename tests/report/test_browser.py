"""The report as its reader meets it, in headless Chromium with no network."""

import os
import shutil
from importlib.util import find_spec

import pytest

from skbiomarker import screen
from tests.report.conftest import ODD_NAMES, make_study


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path or not find_spec("playwright"):
        is_required = os.environ.get("SKBIOMARKER_REQUIRE_DATA")
        (pytest.fail if is_required else pytest.skip)("needs chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page; afterwards check that it asked for nothing and logged nothing."""
    complaints, requests, path = [], [], tmp_path / "report.html"

    def open_page(html, **options):
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert complaints == []
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}


def column(page, position):
    return page.locator(f"#features td:nth-child({position})").all_text_contents()


def sort_by(page, title):
    page.locator("#features th").get_by_text(title, exact=True).click()


def test_sorting_searching_and_paging(visit, odd_html, odd_result):
    page, table = visit(odd_html), odd_result.to_frame()
    assert column(page, 2) == table["feature"][:15].tolist()
    assert set(ODD_NAMES) <= set(column(page, 2))
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("i, u").count() == 0
    page.click("#next")
    assert column(page, 2) == table["feature"][15:30].tolist()

    for sign in (1, -1):
        sort_by(page, "Cut-off")
        expected = sign * (sign * table["cutoff"]).nsmallest(15).to_numpy()
        assert list(map(float, column(page, 9))) == pytest.approx(expected, rel=1e-3)
    sort_by(page, "p-value")
    assert column(page, 2) == table["feature"][:15].tolist()

    page.fill("#search", "P9")
    sort_by(page, "Feature")
    assert column(page, 2) == ["p9", *(f"p9{j}" for j in range(10))]
    page.fill("#search", "<i>")
    assert column(page, 2) == ["<i>x</i>"]
    page.fill("#search", "(.*")
    assert page.text_content("#count") == "No match"
    page.fill("#search", "")
    page.check("#only-hits")
    assert sorted(column(page, 2)) == sorted(odd_result.hits)


def test_a_phone_with_no_script_gets_the_first_rows(visit, odd_html, odd_result):
    viewport = {"width": 360, "height": 700}
    page = visit(odd_html, viewport=viewport, java_script_enabled=False)
    assert column(page, 2) == odd_result.to_frame()["feature"][:15].tolist()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_works_in_a_notebook(visit, odd_result):
    frame = visit(odd_result._repr_html_()).frame_locator("iframe")
    frame.locator("#search").fill("=1")
    assert column(frame, 2) == ["=1+1"]
    frame.get_by_role("link", name="Who responds").click()
    assert frame.locator("body").evaluate("scrollY") > 0


def test_fifty_thousand_features(visit):
    html = screen(*make_study(40, 50_000), method=["t", "welch", "auc"]).to_html()
    assert len(html.encode()) < 10_000_000
    page = visit(html)
    assert page.text_content("#count") == "1 to 15 of 50,000"
    assert page.locator("*").count() < 2_000
    sort_by(page, "Feature")
    page.fill("#search", "x4999")
    assert column(page, 2)[-1] == "x49999"

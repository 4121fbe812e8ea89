"""The web page, in a real browser: Chromium from PATH, driven by Playwright."""

import pickle
import shutil

import numpy as np
import pytest

import warpsim

VIEWS = {"verdict", "resources", "stalls", "source", "roofline", "memory", "occupancy", "timeline"}
MARKUP = "</td></pre></script><img src=x onerror=alert(1)> &amp; {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens HTML as a file. It must then raise no error and fetch nothing."""
    tab, problems, file = browser.new_context(offline=True).new_page(), [], tmp_path / "report.html"
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))

    def show(html):
        file.write_text(html, encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield show
    tab.context.close()
    assert not problems


def views(tab):
    return {section.get_attribute("id") for section in tab.locator("section:visible").all()}


def test_every_view_is_there_and_fits_a_phone(show, conflicted):
    tab = show(conflicted.to_html())
    assert views(tab) == VIEWS
    assert tab.inner_text(".finding") == f"Line {conflicted.bottleneck.line}: 32-way bank conflict."
    assert "33.6 MB" in tab.text_content("#memory")  # 32 passes of 128 bytes for each warp's row
    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_it_follows_the_colour_scheme(show, conflicted):
    tab = show(conflicted.to_html())
    for scheme, dark in (("light", False), ("dark", True)):
        tab.emulate_media(color_scheme=scheme)
        ink, paper = (
            int(tab.evaluate(f"getComputedStyle(document.body).{name}.match(/\\d+/)[0]"))
            for name in ("color", "backgroundColor")
        )
        assert (ink - paper > 150) if dark else (paper - ink > 150)


def test_a_line_finds_its_instructions_and_the_timeline_zooms(show, conflicted):
    tab = show(conflicted.to_html())
    chosen = tab.locator(".pane:last-child .chosen .code")
    assert sum(text.startswith("LDS") for text in chosen.all_inner_texts()) == 4
    tab.click("td:has-text('__syncthreads')")
    assert any(text.startswith("BAR") for text in chosen.all_inner_texts())
    assert not any(text.startswith("LDS") for text in chosen.all_inner_texts())

    width = tab.locator("#stretch").bounding_box()["width"]
    tab.fill("#zoom", "2")
    assert tab.locator("#stretch").bounding_box()["width"] == pytest.approx(4 * width, abs=4)


def test_names_and_source_stay_text_in_a_page_and_in_a_notebook(show, tmp_path):
    file = tmp_path / "<b>&.cu"
    file.write_text(f"struct b;\ntemplate <class T> __global__ void k(int* p) {{ p[threadIdx.x] = 1; }} // {MARKUP}\n")
    report = warpsim.load(file)["k<b>"].profile(1, 32, [np.zeros(32, np.int32)])
    for html, framed in ((report.to_html(), False), (report._repr_html_(), True)):
        tab = show(html)
        page = tab.frame_locator("iframe") if framed else tab
        assert page.locator("h1 code").inner_text() == "k<b>"
        assert MARKUP in page.locator("#source").inner_text() and file.name in page.locator("#source").inner_text()
        assert page.locator("img").count() == 0


def test_a_saved_report_has_the_views_that_its_figures_allow(show, conflicted):
    assert views(show(pickle.loads(pickle.dumps(conflicted)).to_html())) == {"verdict", "resources", "stalls", "source"}


@pytest.mark.parametrize("options", [{"gpu": "c1060"}, {"caches": "warm"}, {"exact": True}], ids=str)
def test_a_launch_that_does_next_to_nothing_still_has_a_page(profile, options):
    html = profile("nothing", 1, 1, np.zeros(1, np.float32), **options).to_html()
    assert "Launch overhead." in html and 'id="timeline"' in html

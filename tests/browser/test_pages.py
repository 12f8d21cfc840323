"""The HTML pages, in headless Chromium. `topicspace`, `chromium` and `chromedriver` must be on PATH."""

import csv
import itertools
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = '</script><img src=x onerror="window.ran=1"><a href="https://example.com">z</a>'
WORD = "<b>bold</b>&amp;"
QUIET = "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")

    def run(line, *more):
        subprocess.run(["topicspace", "--quiet", *line.split(), *more], cwd=folder, check=True)

    run("demo -o .")
    with (folder / "odd.csv").open("w", newline="") as out:
        csv.writer(out).writerows([["id", "title", "label", "text"], [*[MARKUP] * 3, f"{WORD} soup " * 300]])
    run("fit demo.csv odd.csv --pretokenized --dim 16 --topics 8 -o full")
    run("report full -o full.html --title", MARKUP)
    run("compare full odd.csv -o . --seconds 0.05")
    (folder / "named.toml").write_text(f"[compare]\nsamplers = [{{ name = '{WORD}<br>' }}]")
    run("compare full demo.csv new.txt --number-rows -o named --config named.toml --seconds 0.05")
    run("compare full demo.csv --documents 3 -o three --seconds 1")
    (folder / "many.txt").write_text("".join(f"w{n % 97} w{n % 89} w{n % 83}\n" for n in range(21_000)))
    run("fit many.txt --dim 1 --topics 0 --no-cstm -o bare")
    run("report bare -o bare.html")
    return folder


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["headless", "disable-gpu", *QUIET.split(), *["no-sandbox"] * as_root]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, name, width=1300):
        size = {"width": width, "height": 850, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get((self.folder / name).as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def shows(self, selector, text):
        holds = f"document.querySelector({selector!r})?.textContent.includes({text!r})"
        WebDriverWait(self.browser, 10, 0.05).until(lambda _: self.value(holds), f"{selector}: {text}")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def search(self, text):
        self.all("#search")[0].send_keys(text)


@pytest.fixture
def page(browser, folder):
    """Every test ends with a clean console, no request beyond the page, and no markup obeyed."""
    browser.get("about:blank")
    browser.get_log("performance")
    page = Page(browser, folder)
    yield page
    assert browser.get_log("browser") == []
    requests = [
        it["message"] for it in browser.get_log("performance") if "requestWillBeSent" in it["message"]
    ]
    assert requests and not [it for it in requests if '"url":"http' in it]
    assert not page.value("window.ran") and not page.all("img, b, a[href^=http], svg a")


def test_search_leads_to_a_word_and_on_to_a_document_by_keyboard(page):
    page.open("full.html")
    page.search("SOUP" + Keys.ENTER)
    page.shows("#details h3", "soup")
    links = [link.get_dom_attribute("href") for link in page.all("#details a")]
    steps = next(at for at, link in enumerate(links) if link.startswith("#document"))
    page.press(Keys.TAB * (steps + 1), Keys.ENTER)
    page.shows("#details", "Nearest documents")
    page.browser.back()
    page.shows("#details", "Nearest words")
    page.search("zzzz")
    page.shows("#details", "No word")


def test_the_map_and_the_cards_select(page):
    page.open("full.html")
    tag = page.all("#map .annotation text")[0]
    number = tag.text.split()[0]
    ActionChains(page.browser).click(tag).perform()
    page.shows("#details", f"Topic {number},")
    page.all("#show-words")[0].click()
    page.all("#topics .card > a:first-child")[7].click()
    page.shows("#details", "Topic 7,")
    page.value("scrollTo(0, 0)")
    corner = max(page.all("#map .point"), key=lambda dot: dot.rect["x"])
    ActionChains(page.browser).move_to_element(corner).pause(0.3).click().perform()
    page.shows("#details", "Nearest documents")


@pytest.mark.parametrize("width", [1300, 360])
def test_labels_stay_apart_as_the_map_zooms_and_the_page_fits_its_screen(page, width):
    page.open("full.html", width)
    views = set()
    for key in ["0", "+", Keys.ARROW_LEFT]:
        page.all("#map")[0].send_keys(key)
        views.add(str(page.value("atlas.view")))
        labels = "document.querySelectorAll('#map .textpoint text, #map .annotation rect')"
        boxes = page.value(f"[...{labels}].map((it) => it.getBoundingClientRect())")
        assert boxes
        for a, b in itertools.permutations(boxes, 2):
            assert not (
                a["left"] <= b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
            )
    assert len(views) == 3 and page.value("document.documentElement.scrollWidth") <= width


def test_markup_in_a_title_an_id_or_a_word_stays_text(page):
    page.open("full.html")
    page.shows("h1", MARKUP)
    page.search("onerror" + Keys.ENTER)
    page.shows("#details h3", MARKUP)
    page.search("bold" + Keys.ENTER)
    page.shows("#details h3", WORD)
    page.shows("#map", WORD)
    page.value("Plotly.Fx.hover('map', [{curveNumber: 2, pointNumber: 0}])")
    page.shows("#map .hoverlayer", "</script><img")


def test_a_large_model_with_no_topics_says_that_it_shows_a_sample(page):
    page.open("bare.html")
    page.shows("#sample", "20,000 documents")
    page.search("w12" + Keys.ENTER)
    page.shows("#details h3", "w12")


def test_the_comparison_draws_its_charts(page):
    page.open("compare.html")
    page.shows("main", MARKUP)
    assert len(page.all(".chart .scatterlayer")) == len(page.all(".chart")) == 6


def test_the_comparison_gives_its_answer_and_a_samplers_name_stays_text(page):
    page.open("three/compare.html")
    page.shows("#answer", "effective draws a second")
    page.shows("#setup", "demo.csv")
    page.shows("#verdicts", "plain MH: not converged")
    page.shows("main", "fitted on 3 of the 3 documents")
    page.shows("#trace-0 .legend", "chain 4")
    page.open("named/compare.html")
    page.shows("#seconds .legend", f"{WORD}<br>")


def test_a_perplexity_chart_fits_what_is_shown_and_lets_a_phone_scroll(page):
    page.open("three/compare.html", 360)
    top = "document.getElementById('seconds').layout.yaxis.range[1]"
    before = page.value(top)
    page.value("document.getElementById('seconds').scrollIntoView()")
    ActionChains(page.browser).click(page.all("#seconds .legendtoggle")[0]).perform()
    WebDriverWait(page.browser, 10, 0.05).until(lambda _: page.value(top) < before)
    assert page.value("document.documentElement.scrollWidth") <= 360

    start = page.value("scrollY")
    page.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for kind, heights in [("touchStart", [300]), ("touchMove", range(280, 100, -20)), ("touchEnd", [None])]:
        for y in heights:
            points = [{"x": 200, "y": y}] if y else []
            page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    WebDriverWait(page.browser, 10, 0.05).until(lambda _: page.value("scrollY") > start + 50)
    page.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})

"""The report as a reader's browser shows it."""

import json
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from heedbench.report import build_report
from heedbench.store import open_store
from support.results import Result, chat_row, chats, hierarchy, write_run

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium, chromium-browser or google-chrome")

HOSTILE = "\"'></text></pre><img id=evil src=x>{{7*7}}&lt;"  # short enough to be a whole chart label
SCRIPT = "</style><script>document.title = 'ran'</script>\x00\x1b"
LONG_NAME = "organisation/" + "VeryLongModelName" * 8


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    store = open_store(folder / "store", create=True)
    text = HOSTILE + SCRIPT
    messages = json.dumps([{"role": HOSTILE, "content": text + "\ud800" + "W" * 400}])
    cells = hierarchy(tasks=(HOSTILE, "__proto__"), response=text, messages=messages, served_model=text)
    for answers in cells.values():
        answers[-1].score = replace(answers[-1].score, reason=text)
        answers[-1].example_id = HOSTILE
    run = {"family": HOSTILE, "size": 1, "deviations": text, "snapshot": HOSTILE}
    write_run(store, Result(cells, HOSTILE, HOSTILE, run=run))
    others = [
        Result(
            hierarchy([1, 0, 0, 0], (HOSTILE, "__proto__"), response=f"Answer of {n}"),
            model,
            HOSTILE,
            run=run | {"size": n},
        )
        for n, model in enumerate([LONG_NAME, "模型 🙂\x07"], start=2)
    ]
    talk = chats(scattered=[chat_row("c", turn, [turn % 2]) for turn in (1, 2, 3)])
    write_run(
        store,
        Result(cells, HOSTILE, HOSTILE, run=run | {"snapshot": "next"}),
        *others,
        Result(talk, HOSTILE, "mmmt-if"),
    )
    path = folder / "report.html"
    path.write_text(build_report(store.url), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, report):
    """The report with every fold open. Whatever a test does, it may ask for nothing and log nothing."""
    # Without the page's own policy, which would hide a mistake in escaping.
    page = browser.new_page(offline=True, bypass_csp=True)
    requests, logged = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", logged.append)
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    yield page
    page.close()
    assert (requests, logged) == ([report.as_uri()], [])


def test_hostile_text_stays_text(page):
    assert page.locator("script, img, #evil").count() == 0
    assert page.title() == "heedbench: current results"
    for place in ("svg text", ".findings b", "nav a", "tbody th", "pre.answer", "pre.reason", "h5", "dd"):
        assert any(HOSTILE in text for text in page.locator(place).all_text_contents()), place


def test_a_score_leads_to_its_failures_and_back(page):
    card = page.locator(".card", has=page.locator("summary", has_text=LONG_NAME)).first
    card.locator("tr.total a").nth(2).click()  # overall conflict
    scrolled = page.evaluate("scrollY")
    page.locator("aside .panel:visible").get_by_role("link", name="__proto__").click()
    panel = page.locator("aside .panel:visible")
    shown = panel.inner_text()
    for expected in ("Failures: __proto__, conflict", LONG_NAME, "3 of 4 answers", "Hello", "scored 0"):
        assert expected in shown
    assert panel.locator("pre.answer").all_inner_texts() == ["Answer of 2"] * 3
    panel.get_by_role("link", name="Close").click()
    assert panel.count() == 0
    assert page.evaluate("scrollY") == scrolled > 0


def test_every_link_has_one_target(page):
    links = set(page.eval_on_selector_all("a", "all => all.map(link => link.getAttribute('href'))"))
    targets = page.eval_on_selector_all("[id]", "all => all.map(target => '#' + target.id)")
    assert sorted(targets) == sorted(links - {"#closed"})


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_overflows_the_page(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".matrix a").first.click()
    assert page.locator("aside .panel:visible").evaluate("panel => panel.scrollWidth <= panel.clientWidth")

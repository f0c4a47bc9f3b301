"""The page and the API's documentation, in a real browser that may fetch from the server alone."""

import shutil

import pytest
from support.fake_analyzer import fake_analyzer
from support.parsed_hebrew import toy_analyzer
from support.served import PATIENCE, served

from hf_mrl.server.gate import Limits

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
PHONE = {"width": 360, "height": 740}
TEXT = "הילד ראה את הספר בבית והמורה קרא את הספר לילד בגן ובבית."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    analyzers = {"toy": toy_analyzer(tmp_path_factory), "fake": fake_analyzer()}
    with served(analyzers, token="secret", limits=Limits(body=2000)) as client:
        yield f"{client.base_url}/", analyzers["toy"]


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        no_lookups = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[no_lookups])


@pytest.fixture
def page(browser, site):
    page, requested, errors = browser.new_page(viewport=PHONE), [], []
    page.set_default_timeout(1000 * PATIENCE)
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    page.close()
    assert [url for url in requested if not url.startswith((site[0], "data:", "blob:"))] == errors == []


def analyse(page, site, text):
    page.goto(site[0])
    page.get_by_text("This server needs its token.").wait_for()
    page.get_by_label("Token").fill("secret")
    page.get_by_label("Paste a text").fill(text)
    page.get_by_role("button", name="Analyse").click()


def test_words_trees_and_names_run_from_the_right_and_fit_a_phone(page, site):
    analyse(page, site, TEXT)
    page.locator(".tree").first.wait_for()
    document, tokens = site[1](TEXT), page.locator(".token > b")
    assert tokens.all_inner_texts() == [token.text for token in document.tokens]
    assert page.locator(".arc").count() == len(document.words)
    assert page.locator("mark").count() == len(document.entities()) > 0
    assert tokens.nth(0).bounding_box()["x"] > tokens.nth(1).bounding_box()["x"]
    assert page.locator("textarea").evaluate("box => getComputedStyle(box).direction") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("option").all_inner_texts() == ["toy", "fake"]


def test_markup_stays_text_and_a_refusal_is_shown(page, site):
    markup = "<i>x</i><img src=x><script>document.title=1</script>"
    analyse(page, site, markup)
    page.locator(".token").first.wait_for()
    assert page.locator("main :is(i, img, script)").count() == 0
    assert "".join(page.locator(".token > b").all_inner_texts()) == markup.replace(" ", "")
    page.get_by_label("Paste a text").fill("א" * 2000)
    page.keyboard.press("Control+Enter")
    page.get_by_text("2,000 bytes at most").wait_for()
    assert page.locator(".token").count() == 0


def test_the_documentation_works_offline(page, site):
    page.goto(f"{site[0]}docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill("secret")
    page.keyboard.press("Enter")
    page.locator(".close-modal").click()
    page.locator(".opblock-summary-path", has_text="/analyze").click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/analyze") as answered:
        page.get_by_role("button", name="Execute").click()
    assert answered.value.json()["documents"][0]["sentences"]

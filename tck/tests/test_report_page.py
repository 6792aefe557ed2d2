"""The HTML report, in a browser."""

from dataclasses import replace

import pytest
from harness import explained, report_on
from wrapping import Wrapped, around

from swarm_runtime import GatewayError
from swarm_tck import GatewaySubject
from swarm_tck.model.report import Report
from swarm_tck.reporting.render import formats

HOSTILE = "</pre><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    def receive(reply):
        if reply.stop == "refusal":
            raise GatewayError(HOSTILE)
        return replace(reply, parts=reply.parts[:1], usage=None)

    def cannot_build(endpoint):
        raise RuntimeError("no such model")

    acme = explained(
        around("openai-chat", lambda inner: Wrapped(inner, receive=receive)),
        "tool/two-calls",
        "wire/refusal",
        "wire/usage",
    )
    acme.name, acme.versions = "<b>acme</b> & co", {"openai": "9.9.9"}
    unbuilt = report_on(GatewaySubject(name="unbuilt", dialect="openai-chat", build=cannot_build), "route/answer")
    path = tmp_path_factory.mktemp("page") / "report.html"
    formats.write(Report(date="2030-02-03 04:05 UTC", subjects=[acme, unbuilt]), path)
    return path.as_uri()


@pytest.fixture
def visit(browser, address):
    noise, contexts = [], []

    def open_page(url=address, **options):
        contexts.append(browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(5000)
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda happened: noise.append(happened))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert noise == []


def titles(page):
    return page.locator("[data-finding]:visible > summary b").all_inner_texts()


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(13, 17, 23)")])
def test_it_opens_with_errors_and_findings_and_text_stays_text(visit, scheme, background):
    page = visit(color_scheme=scheme)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
    headings = [text.split()[0] for text in page.locator("h2:visible").all_inner_texts()]
    assert headings == ["Errors", "Safety", "Other", "SHOULD", "Requirements", "Subjects"]
    assert page.locator("[data-finding]").first.bounding_box()["y"] < 720
    assert all(text in page.inner_text("body") for text in ("RuntimeError: no such model", "2030-02-03"))
    assert all(text in page.text_content("main") for text in (HOSTILE, "openai 9.9.9"))
    assert page.locator("img").count() == 0


def test_a_link_opens_its_finding_anywhere_and_back_returns(visit):
    page = visit()
    link = page.locator("tr:has-text('TOOL-02') a")
    link.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    link.click()
    assert "A call of a batch is lost" in page.inner_text("[data-finding][open]")
    assert "A call of a batch is lost" in visit(page.url).inner_text("[data-finding][open]")
    page.go_back()
    page.wait_for_function("before => Math.abs(scrollY - before) < 2 && !location.hash", arg=before)


def test_the_address_follows_the_filters_and_what_is_open(visit):
    page = visit()
    page.select_option("[name=area]", "TOOL")
    assert titles(page) == titles(visit(page.url)) == ["A call of a batch is lost"]
    page.select_option("[name=area]", "")
    page.fill("[name=words]", "ONERROR")
    assert len(titles(page)) == 1
    page.click("[data-finding]:visible > summary")
    assert HOSTILE in visit(page.url).inner_text("[data-finding][open]")
    page.check("[name=safety]")
    assert page.is_visible("#nothing")


def test_the_keyboard_reaches_and_copies_the_rerun_command(visit):
    page = visit()
    page.locator("[data-finding] > summary").first.focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "pytest --swarm-case tool/two-calls"


def test_it_fits_a_phone_and_the_matrix_keeps_its_header(visit):
    page = visit(viewport={"width": 390, "height": 700})
    page.click("tr:has-text('TOOL-02') a")
    assert page.evaluate("document.elementFromPoint(100, 30).closest('[data-finding]').open")
    diagram = page.locator("[data-finding][open] .diagram").bounding_box()
    assert diagram["x"] + diagram["width"] <= page.evaluate("document.documentElement.scrollWidth") == 390
    page.evaluate("document.querySelector('.matrix').scrollTop = 900")
    assert page.locator("thead th").first.bounding_box()["y"] - page.locator(".matrix").bounding_box()["y"] < 3

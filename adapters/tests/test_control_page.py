"""The service's control page, in a browser, on real Redis."""

import pytest
from harness import needs_redis
from job_site import KEY, MEMORY, ONCE, Site, until
from playwright.sync_api import expect

TOKEN = "the-token"
HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=20_000)


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page


@needs_redis
def test_two_children_are_consolidated_and_the_page_shows_it(site, page):
    site.on_redis()
    address, requested = str(site.api(SWARM_JOBS_TOKEN=TOKEN).base_url), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    for token in ("wrong", TOKEN):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("alert")).to_have_count(1 if token == "wrong" else 0)
    expect(page.get_by_role("status")).to_have_text("No worker is alive, so jobs wait.")
    site.worker()

    page.get_by_label("Task").fill("Consolidate.")
    page.get_by_label("Runs").first.select_option("only when handed to")
    page.get_by_role("button", name="Create").click()
    expect(page.locator("#chosen .task")).to_have_text("Consolidate.")
    page.get_by_label("Task").fill("Coordinate.")
    for number, task in enumerate(["Study cats.", f"Study {HOSTILE}"], 1):
        page.get_by_role("button", name="Add a child").last.click()
        page.get_by_label("Task").nth(number).fill(task)
        page.get_by_label("Hands its result to").nth(number).select_option("Consolidate.")
    page.get_by_role("button", name="Create").click()

    expect(page.locator("#agents li", has_text="child of Coordinate. · hands to Consolidate.")).to_have_count(2)
    page.locator("#agents b").get_by_text("Consolidate.").click()
    both = page.locator("#runs li", has_text="<Study cats.>").filter(has_text=f"<Study {HOSTILE}>").first
    expect(both).to_contain_text("gpt-4.1-mini · stop: answer")
    expect(page.get_by_role("status")).to_have_text("1 worker is alive")
    assert page.locator("img").count() == 0
    assert all(url.startswith(address) for url in requested)


def test_the_actions_steer_an_agent_at_a_phones_width(site, page):
    site.configure(MEMORY)
    api = site.api(MODEL_KEY=KEY)
    agent = api.create(text="Watch.", intervalMs=3_600_000)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{api.base_url}#{agent}")
    for action, state in [("Pause", "every 3600 s, paused ·"), ("Run now", "paused"), ("Resume", "every 3600 s ·")]:
        page.get_by_role("button", name=action).click()
        expect(page.locator(".facts")).to_contain_text(state)
    expect(page.locator("#runs li")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    until(lambda: api.get("/agents").json() == [])

    once, target = api.create(**ONCE), api.create(text="Merge.", targetOnly=True)
    refused = [f"/agents/{once}/pause", f"/agents/{target}/run", f"/agents/{agent}/resume"]
    assert [api.post(path).status_code for path in refused] == [409, 409, 404]
    assert api.post(f"/agents/{once}/run", headers={"origin": "http://elsewhere.test"}).status_code == 403

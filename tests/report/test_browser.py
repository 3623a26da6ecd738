"""The report in headless Chromium, as a reader uses it."""

import pytest
from playwright.sync_api import expect
from reports import HOSTILE, flaws, page_of

TDD = "A function is test-driven"


def shown(tab):
    return tab.locator(".scenario:visible").count()


def test_one_click_leads_from_the_overview_to_the_action_behind_a_failed_criterion(tab, showcase):
    tab.goto(showcase.index.as_uri())
    miss = tab.locator(".misses li", has_text="the agent wrote a test before any production code")
    miss.get_by_role("link", name="See it in trial 2").click()

    action = tab.locator(".event.current")
    expect(action).to_be_in_viewport()
    expect(action.locator(".diff pre ins").last).to_have_text("+     return miles * 1.60934")
    expect(action).to_contain_text("Unmet: the agent wrote a test before any production code")
    expect(tab.locator(".criterion.unmet")).to_be_in_viewport()

    tab.locator(".criterion.met").get_by_role("link", name="action 3").click()
    expect(action.locator(".result")).to_contain_text("1 passed")
    expect(action.locator(".result")).to_be_visible()


def test_a_cell_of_the_grid_leads_to_its_criterion(tab, showcase):
    tab.goto(showcase.index.as_uri())
    tab.get_by_role("link", name=TDD).click()
    tab.get_by_role("link", name="Trial 2: unmet").click()
    expect(tab.locator(":target")).to_contain_text("before tests/test_conversion.py at action 2")


def test_search_and_filters_narrow_the_manual(tab, showcase):
    tab.goto(showcase.index.as_uri())
    assert shown(tab) == 6
    tab.keyboard.press("/")
    tab.keyboard.type("HASTY mend")
    expect(tab.locator(".scenario:visible .name")).to_contain_text(["A hook sends the agent back"])
    expect(tab.get_by_role("status")).to_have_text("1 of 6 scenarios")
    expect(tab.locator(".contents a:visible")).to_have_count(1)

    tab.get_by_role("searchbox").fill("even a small one")
    expect(tab.locator(".scenario:visible .name")).to_contain_text([TDD])
    tab.get_by_role("searchbox").fill("(.*")
    expect(tab.get_by_role("status")).to_have_text("No scenario matches")
    tab.get_by_role("searchbox").fill("")

    tab.get_by_label("Tag", exact=True).select_option("tdd")
    assert shown(tab) == 2
    tab.get_by_label("Verdict").select_option("failed")
    assert shown(tab) == 1
    tab.get_by_role("button", name="Open all").click()
    expect(tab.locator(".scenario:visible table")).to_be_visible()


def test_the_stepper_goes_through_the_actions_by_button_and_by_key(tab, showcase):
    tab.goto(page_of(showcase.run, TDD, "trial-1.html").as_uri())
    place, action = tab.get_by_role("status"), tab.locator(".event.current")
    expect(tab.locator(".phase > span")).to_have_text(["red"])

    tab.get_by_role("button", name="Next action").click()
    expect(place).to_have_text("Action 1 of 3")
    expect(action).to_contain_text("def test_one_mile")
    for key in ("j", "ArrowRight", "j"):
        tab.keyboard.press(key)
    expect(place).to_have_text("Action 3 of 3")
    expect(action.locator("summary")).to_contain_text("1 failing")
    expect(action.locator(".result")).to_be_visible()
    tab.keyboard.press("k")
    expect(tab.locator(".strip [aria-current]")).to_have_text("2")
    tab.locator(".strip a").first.click()
    expect(place).to_have_text("Action 1 of 3")


def test_the_chosen_theme_holds_from_page_to_page_and_print_is_light_and_open(tab, showcase):
    def background():
        tab.wait_for_load_state()
        return tab.locator(".card").first.evaluate("card => getComputedStyle(card).backgroundColor")

    tab.goto(showcase.index.as_uri())
    light = background()
    tab.get_by_role("button", name="Dark").click()
    tab.get_by_role("link", name=TDD).click()
    assert background() != light

    tab.get_by_role("link", name="Overview").click()
    tab.wait_for_url("**/report/index.html#*")
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert background() == light
    expect(tab.locator(".gherkin:visible")).to_have_count(6)
    expect(tab.get_by_role("searchbox")).to_be_hidden()


def test_it_can_be_read_without_scripts(browser, showcase):
    tab = browser.new_page(java_script_enabled=False)
    tab.goto(showcase.index.as_uri())
    expect(tab.get_by_role("searchbox")).to_be_hidden()
    tab.get_by_role("link", name="See it in trial 2").click()
    expect(tab.locator(":target .diff")).to_be_visible()
    tab.close()


@pytest.mark.parametrize(
    ("scenario", "name"),
    [
        (None, "index.html"),
        (TDD, "index.html"),
        ("The agent reports back", "index.html"),
        (TDD, "trial-2.html"),
        ("A hook sends the agent back", "trial-1.html"),
        (HOSTILE, "trial-1.html"),
    ],
    ids=["overview", "grid", "trend", "trial", "hook", "judge"],
)
def test_no_page_has_a_serious_flaw(tab, showcase, scenario, name):
    assert flaws(tab, page_of(showcase.run, scenario, name) if scenario else showcase.index) == []


def test_the_search_for_flaws_finds_one(tab, tmp_path):
    (page := tmp_path / "bad.html").write_text('<p style="color:#eee;width:900px">faint and wide</p>')
    found = " ".join(flaws(tab, page))
    assert "color-contrast" in found
    assert "scrolls sideways at 360" in found

"""The case viewer, in a real browser."""

import numpy as np
import pytest

from balmslab import publish, show

HOSTILE = '</script><img src=x onerror="document.title=1">'


def marked_days(page):
    return page.locator("[data-channel=steps] rect").evaluate_all("boxes => boxes.map(box => +box.dataset.day)")


def test_the_report_colours_claims_marks_their_days_and_filters(make_run, server, page):
    run = make_run(agents=["health_llm", "rag"], cot=True)
    run.agent_rows, steps = {"stress": np.array([12])}, run.cases[0][12].window["steps"].tolist()
    true, false = f"Steps were {steps[0]:.0f} on day 1.", f"Steps were {steps[2]:.0f} on day 2."
    both = f"\N{SLEEPING FACE} {true} {false} {HOSTILE}"
    server.script = lambda call: {"reasoning": true if "Similar records" in call.text else both, "score": 3}
    run.predict_agents()
    publish(run)
    page.goto((run.folder.path / "report.html").as_uri())

    assert page.locator(".rationale").text_content() == both
    assert not page.locator("#viewer img").count()
    assert f"{steps[0]:.0f} on day 1" in page.locator("mark.true").text_content()
    assert "is day 3, not day 2" in page.locator(".verdicts li.false").text_content()
    colour = "mark => getComputedStyle(mark).backgroundColor"
    assert page.locator("mark.true").evaluate(colour) != page.locator("mark.false").evaluate(colour)
    assert marked_days(page) == [1, 2]
    page.locator("mark.false").hover()
    assert marked_days(page) == [2]

    position = page.locator("[name=position]")
    page.get_by_role("button", name="Next").click()
    assert (position.text_content(), page.locator(".rationale").text_content()) == ("2 of 2", true)
    page.locator("[name=fault]").select_option("wrong day")
    assert (position.text_content(), page.locator(".rationale").text_content()) == ("1 of 1", both)
    page.locator("[name=system]").select_option("rag + CoT")
    assert position.text_content() == "No case matches."


def test_a_notebooks_viewer_works_in_its_frame_on_a_window_from_anywhere(page):
    steps = {"name": "steps", "label": HOSTILE, "unit": "steps", "values": [4100, None, 9000]}
    window = {"dates": ["2024-03-01", "2024-03-02", "2024-03-03"], "channels": [steps]}
    page.set_content(show.checked("Steps were 5,000 on day 2.", window)._repr_html_())
    frame = page.frame_locator("iframe")
    assert frame.locator(".verdicts li.false b").text_content() == "missing as value"
    assert HOSTILE in frame.locator(".charts").text_content()
    assert marked_days(frame) == [2]


@pytest.fixture
def report(make_run, server):
    """Of three cases. Only the last has a false claim, and that is its second, about day 2."""
    run = make_run(cot=True, concurrency=1)
    run.agent_rows, steps = {"stress": np.array([10, 11, 12])}, run.cases[0][12].window["steps"].tolist()
    texts = iter(["They seem calm.", "All is well.", f"Steps were {steps[0]:.0f} on day 1. Steps were 17 on day 2."])
    server.script = lambda call: {"reasoning": next(texts), "score": 3}
    run.predict_agents()
    publish(run)
    return (run.folder.path / "report.html").as_uri()


def test_it_opens_on_a_false_claim_which_stays_marked_when_clicked_and_works_by_keyboard(report, page):
    page.goto(report)
    false, position = page.locator("mark.false"), page.locator("[name=position]")
    assert (false.count(), marked_days(page)) == (1, [1, 2])
    false.click()
    page.locator("h1").click()
    assert marked_days(page) == [2]
    assert page.locator(".verdicts [aria-pressed=true]").text_content().startswith("wrong value")
    false.click()
    page.locator("h1").click()
    assert marked_days(page) == [1, 2]

    page.get_by_role("button", name="Next").focus()
    for key in ("Tab", "Enter", "Shift+Tab"):
        page.keyboard.press(key)
    assert marked_days(page) == [1]
    page.keyboard.press("Escape")
    assert marked_days(page) == [1, 2]
    for key, place in [("Tab", 1), ("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2)]:
        page.keyboard.press(key)
        assert position.text_content() == f"{place} of 3"


def test_without_scripts_it_says_what_to_press(report, page, browser):
    page.goto(report)
    assert not page.get_by_text("Trust HTML").is_visible()
    with browser.new_context(java_script_enabled=False) as context:
        (inert := context.new_page()).goto(report)
        assert inert.get_by_text("Trust HTML").is_visible()
        assert not inert.get_by_role("button", name="Next").is_visible()

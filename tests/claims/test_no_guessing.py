"""A verdict needs the text to fix the channel and the days. What it leaves open is reported as unread."""

import re
from dataclasses import replace

import pytest

from balmslab.claims import check
from balmslab.claims.planting import places, plant
from balmslab.errors import UserError


def verdicts(text, window):
    return [finding.verdict for finding in check(text, window)]


def test_a_match_on_another_day_confirms_nothing(window):
    assert verdicts("Phone use yesterday (139 min) was low.", window) == ["wrong_day"]
    assert verdicts("Screen time was 139 min.", window) == ["unverifiable"]
    assert verdicts("Screen time was 219 min.", window) == ["supported"]  # the mean
    assert verdicts("Screen time was 256 min.", window) == ["supported"]  # the latest reading


def test_a_figure_that_no_day_has_is_false_whichever_day_was_meant(window):
    assert verdicts("Screen time was 480 min.", window) == ["wrong_arithmetic"]
    assert verdicts("On quiet days, screen time averaged 480 min.", window) == ["wrong_arithmetic"]
    assert verdicts("On quiet days, screen time averaged 150 min.", window) == ["unverifiable"]


def test_a_guessed_day_refutes_nothing(window):
    assert verdicts("Steps were 9,120 on day 1. That was after 318 minutes of sleep.", window)[1:] == ["unverifiable"]


def test_no_clear_trend_confirms_no_direction(window):
    assert "supported" not in verdicts("Outgoing calls have decreased. Outgoing calls have increased.", window)


def test_a_remark_on_missing_data_is_no_claim_that_holds(window):
    assert verdicts("The missing data is not very stressful.", window) == []


def test_a_device_that_recorded_nothing_is_not_borne_out_by_one_channel(window):
    assert verdicts("The wearable recorded nothing on day 10.", window) == ["unverifiable"]
    assert verdicts("The wearable recorded nothing on day 4.", window) == ["missing_as_value"]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Steps hit 11,930 in the first week.", (4,)),
        ("The shortest night was 318 minutes.", (11,)),
        ("Resting heart rate went from 57 to 68.", (2, 13)),
        ("Sleep was under six hours on three nights.", (10, 11, 12)),
        ("Sleep fell to 389 min today, down from ~450 min in the first week.", (1, 2, 3, 4, 5, 6, 7, 13, 14)),
        ("Their last stress rating was 2.", (13,)),
    ],
)
def test_a_findings_days_are_those_that_decided_it(window, text, days):
    findings = check(text, window)
    assert {finding.verdict for finding in findings} == {"supported"}
    assert tuple(sorted({day for finding in findings for day in finding.days})) == days


def test_every_figure_and_day_lies_in_a_finding(window):
    text = (
        "Sleep was 389 min today, with a strain index of 71 (88th percentile). Adults need 7-9 hours. "
        "Day 5 was odd. Steps were 9,120 on day 1 and 40 by the usual formula."
    )
    findings = check(text, window)
    states = {
        number.group(): {finding.verdict for finding in findings if finding.start <= number.start() < finding.end}
        for number in re.finditer(r"\d[\d,]*", text)
    }
    confirmed = {number for number, found in states.items() if found == {"supported"}}
    assert confirmed == {"389", "9,120", "1"}
    assert all(found == {"unverifiable"} for number, found in states.items() if number not in confirmed)


def test_a_repeated_claim_counts_once(window):
    findings = check("Steps were 9,120 on day 1. " + "Sleep was 600 min on day 2. " * 30, window)
    assert len(findings) == 31
    assert [finding.verdict for finding in findings if finding.counted] == ["supported", "wrong_value"]


@pytest.mark.parametrize(
    "text",
    [
        "Stress on days 1-5 was 4, 4, 1, 1, 1.",
        "Stress was 4 on day 1, 4 on day 2, 1 on day 3, 1 on day 4 and 1 on day 5.",
        "Stress:\n- Day 1: 4\n- Day 2: 4\n- Day 3: 1\n- Day 4: 1\n- Day 5: 1",
    ],
)
def test_a_recited_list_is_one_claim_and_false_if_any_of_it_is(window, text):
    assert [(each.verdict, each.days) for each in check(text, window) if each.counted] == [("wrong_day", (3,))]


def test_faults_are_planted_in_unread_places_too_but_not_in_faults_or_the_score(window):
    text = "Steps fell to 4,350 on day 12. The strain index is 71. Sleep was 600 min today. I predict 3."
    found = [(text[each.start : each.end], each.kind, each.read, caught) for each, caught in plant(text, window)]
    assert found == [
        ("fell", "direction", True, True),
        ("4,350", "figure", True, True),
        ("12", "day", True, True),
        ("71", "figure", False, False),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_figure_keeps_its_form_and_a_threshold_gets_harder(window, seed):
    text = "Sleep was 7h 32m on day 1, screen time stayed under 340 min, and steps averaged 8,315."
    found = {text[each.start : each.end]: each.replacement for each in places(text, window, check(text, window), seed)}
    assert found.keys() == {"7", "1", "340", "8,315"}
    assert (found["7"] in ("5", "9"), found["340"], found["8,315"] in ("5,820", "10,810")) == (True, "238", True)


@pytest.mark.parametrize("time", ["today", "on the target day", "yesterday", "two days ago", "last night"])
def test_a_forecast_leaves_today_open(window, time):
    text = f"Screen time was 139 min {time}."
    assert verdicts(text, window) == ["wrong_day"]
    assert verdicts(text, replace(window, horizon=3)) == ["unverifiable"]


def test_a_forecast_still_has_numbered_days_and_a_last_one(window):
    forecast = replace(window, horizon=3).to_record()
    assert forecast["horizon"] == 3
    assert verdicts("Steps were 9,120 on day 1. Screen time was 139 min on the last day.", forecast) == [
        "supported",
        "wrong_day",
    ]
    with pytest.raises(UserError, match="A horizon is a whole number"):
        check("", forecast | {"horizon": "3"})

"""What the grammar reads, as pairs of sentences about the window in conftest.py: one true, one with a known fault."""

import pytest

from balmslab.claims import check

# The sentence, what makes it true, what makes it false, and the fault.
CASES = {
    "readings": [
        ("Steps on day {} were 8,760.", "3", "2", "wrong_day"),
        ("Resting heart rate was {} bpm on March 15.", "66", "74", "wrong_value"),
        ("On the {} of March they slept 318 minutes.", "14th", "12th", "wrong_day"),
        ("On 2024-03-{} screen time was 2h 11m.", "10", "11", "wrong_day"),
        ("RHR 62 on 3/{}.", "11", "12", "wrong_day"),
        ("They walked 6,120 steps {} days ago.", "three", "four", "missing_as_value"),
        ("Sleep {} came to 6.5 hours.", "last night", "the night before last", "wrong_day"),
        ("The {} Saturday brought 14.2k steps.", "first", "second", "wrong_day"),
        ("On the last day of week {}, resting pulse was 61.", "1", "2", "wrong_day"),
        ("Sleep on day 6 was 512 minutes ({} hours).", "8.5", "9.5", "wrong_value"),
        ("They made no calls on March {}.", "12", "13", "wrong_day"),
        ("Day 4: 11,930 steps, {} min of sleep, RHR 59.", "445", "452", "wrong_day"),
        ("Steps were 14,210 on day 6 and {} the next day.", "8,890", "9,540", "wrong_day"),
        ("Sleep hit 318 minutes on day 11. It was {} two days later.", "430", "344", "wrong_day"),
        ("| Resting HR | {} bpm | today |", "67", "68", "wrong_day"),
        ("The latest sleep_minutes value is {}.", "389", "590", "wrong_value"),
        ("Steps last noc: {}.", "5,230", "7,010", "wrong_day"),
        ("Sleep on day 11 may have been {} minutes.", "318", "290", "wrong_value"),
        ("The night after the step peak they slept {} minutes.", "498", "300", "wrong_value"),
        ("Their last stress rating was {}.", "2", "5", "wrong_day"),
    ],
    "lists and ranges": [
        ("Resting HR over the last three days: 66, {}, 67.", "68", "71", "wrong_value"),
        ("Calls were 4, 2 and {} on days 1, 2 and 3.", "5", "3", "wrong_day"),
        ("Steps and sleep were 5,230 and {} today.", "389", "430", "wrong_day"),
        ("Resting heart rate ranged from 57 to {} bpm.", "68", "64", "wrong_arithmetic"),
        ("Sleep stayed between 7 and {} hours in the first week.", "9", "7.5", "wrong_arithmetic"),
        ("Resting heart rate never strayed outside 57-{} bpm.", "68", "63", "wrong_arithmetic"),
    ],
    "statistics": [
        ("Sleep averaged {} hours a night in week 1.", "7.7", "7.1", "wrong_arithmetic"),
        ("The median resting heart rate is {} bpm.", "61.5", "64", "wrong_arithmetic"),
        ("They placed {} calls in all.", "45", "52", "wrong_arithmetic"),
        ("The 3-day average of screen time is about {} minutes.", "255", "310", "wrong_arithmetic"),
        ("Sleep was under six hours on {} nights.", "three", "five", "wrong_arithmetic"),
        ("Steps topped 8,000 on {} of the first seven days.", "all", "four", "wrong_arithmetic"),
        ("Resting heart rate never went above {}.", "68", "65", "wrong_arithmetic"),
        ("Resting heart rate: mean 61.8, SD {}.", "3.6", "6.2", "wrong_arithmetic"),
        ("Sleep was below seven hours on {} of the nights.", "43%", "70%", "wrong_arithmetic"),
        ("In the week starting March 4, sleep averaged {} minutes.", "463", "418", "wrong_arithmetic"),
        ("Of the 14 nights, {} fell below six hours.", "three", "six", "wrong_arithmetic"),
        ("They met the 10,000-step goal on {} days.", "three", "six", "wrong_arithmetic"),
        ("Steps, a crude gauge of outings, averaged {}.", "8,315", "9,900", "wrong_arithmetic"),
    ],
    "changes": [
        ("Steps fell by {} from day 6 to day 7.", "5,320", "3,100", "wrong_arithmetic"),
        ("Sleep was about {}% shorter in the second week than in the first.", "20", "35", "wrong_arithmetic"),
        ("Resting HR went from 58 to 67, a rise of {} beats.", "9", "12", "wrong_arithmetic"),
        ("Today's steps are {} below yesterday's.", "1,780", "2,900", "wrong_arithmetic"),
        ("Coffee intake has {} since the first week.", "more than doubled", "halved", "wrong_direction"),
        ("Screen time is {} at weekends than on weekdays.", "lower", "higher", "wrong_direction"),
        ("Resting heart rate has {} over the fortnight.", "worsened", "improved", "wrong_direction"),
        ("Today's resting HR is {} the window average.", "above", "below", "wrong_direction"),
        ("Screen time rose in week 2 ({} vs 167 min).", "271", "330", "wrong_arithmetic"),
        ("Compared with the first week, they walked {} in the second.", "less", "more", "wrong_direction"),
        ("From day 7 to day 8, steps fell by {}.", "2,420", "7,740", "wrong_arithmetic"),
        ("From Sunday March 10 to Monday March 11, sleep fell {} minutes.", "97", "33", "wrong_arithmetic"),
        ("Screen time rose by more than {} from week 1 to week 2.", "half", "three quarters", "wrong_arithmetic"),
        ("Today's steps are down {}% from their peak.", "63", "40", "wrong_arithmetic"),
    ],
    "structure": [
        ("Screen time peaked on day {}.", "11", "12", "wrong_day"),
        ("The shortest night was {} minutes, on March 14.", "318", "281", "wrong_value"),
        ("The second highest step count came on day {}.", "4", "2", "wrong_day"),
        ("The sharpest drop in steps came on day {}.", "7", "12", "wrong_day"),
        ("Resting heart rate shows a steady {} trend.", "upward", "downward", "wrong_direction"),
        ("{} held steady.", "Outgoing calls", "Resting heart rate", "wrong_direction"),
        ("Sleep fell {} nights in a row.", "five", "eight", "wrong_arithmetic"),
        ("Screen time was over four hours for {} straight days.", "five", "seven", "wrong_arithmetic"),
        ("Steps were not recorded on day {}.", "10", "9", "missing_as_value"),
        ("{} has no gaps.", "Sleep", "The step count", "missing_as_value"),
        ("Steps are missing on {}.", "one day", "three days", "wrong_arithmetic"),
        ("No night was shorter than day {}.", "11", "9", "wrong_day"),
        ("I predict 2, because resting heart rate has been {}.", "rising", "falling", "wrong_direction"),
    ],
    "two channels": [
        ("Sleep is {} correlated with screen time.", "negatively", "positively", "wrong_direction"),
        ("Sleep bottomed out {} days after steps peaked.", "five", "two", "wrong_day"),
        ("On days with more screen time, sleep was {}.", "shorter", "longer", "wrong_direction"),
        ("{} is declining.", "The step count", "HRV", "unknown_channel"),
        ("{} yesterday.", "Pulse was 68 bpm", "Blood oxygen was 94%", "unknown_channel"),
    ],
    "own channels": [
        ("They drank {} cups on day 11.", "five", "two", "wrong_day"),
        ("Caffeine was {} in week two.", "higher", "lower", "wrong_direction"),
        ("They meditated for {} minutes on March 9.", "30", "45", "wrong_value"),
    ],
    "self-reports": [
        ("They rated their stress {} yesterday.", "2", "4", "wrong_day"),
        ("Earlier stress reports averaged {}.", "3.2", "2.4", "wrong_arithmetic"),
        ("Stress was {} on day 3.", "5/5", "1/5", "wrong_day"),
        ("On day 2 they reported {} stress (4).", "low", "high", "wrong_direction"),
        ("They felt {} on day 11 (1).", "stressed", "relaxed", "wrong_direction"),
        ("They have become more {} over the two weeks.", "stressed", "relaxed", "wrong_direction"),
        ("Stress ratings have been {}.", "falling", "rising", "wrong_direction"),
        ("Stress has {} since the first week.", "worsened", "improved", "wrong_direction"),
        ("They reported a {} on day 13.", "stress of 2", "mood of 2", "unknown_channel"),
        ("They rated their stress 5 on day 3, indicating {} stress.", "low", "high", "wrong_direction"),
    ],
}
PAIRS = [pytest.param(*case, id=f"{group}: {case[0]}") for group, cases in CASES.items() for case in cases]


@pytest.mark.parametrize(("sentence", "true", "false", "fault"), PAIRS)
def test_the_true_sentence_is_confirmed_and_the_false_one_named(window, sentence, true, false, fault):
    assert {finding.verdict for finding in check(sentence.format(true), window)} == {"supported"}
    assert {finding.verdict for finding in check(sentence.format(false), window) if finding.is_fault} == {fault}


@pytest.mark.parametrize(
    "text",
    [
        "Most adults need 7 to 9 hours of sleep.",
        "A daily goal of 10,000 steps is common.",
        "If sleep had been 9 hours last night, things would look different.",
        "They should walk at least 8,000 steps tomorrow.",
        "Low HRV can accompany strain.",
        "You need more steps today.",
        "Your sleep deserves more attention this week.",
        "Sleep under 5 hours impairs judgement.",
        "Office workers average about 4,000 steps a day.",
        "Healthy sleep efficiency is above 85%.",
        "(WHO target: 90 minutes of sleep more.)",
        "We don't know their sleep efficiency.",
        "Was the step count 3,000 on day 2?",
        "I predict a stress score of 2 out of 5.",
        "**Stress:** 3",
        "Today's stress is probably 2.",
        "Steps matter less than the overall picture here, so my answer is 4.",
        "",
    ],
)
def test_guidance_guesses_and_the_score_are_neither_confirmed_nor_refuted(window, text):
    assert {finding.verdict for finding in check(text, window)} <= {"unverifiable"}


@pytest.mark.parametrize(
    "text",
    [
        "Steps were 9,120 on February 2.",
        "Steps were 9,120 on day 20.",
        "Sleep onset moved by 40 minutes.",
        "Their baseline resting heart rate is 64 bpm.",
        "Sleep is worse than that of a typical student.",
    ],
)
def test_what_the_window_cannot_settle_is_unverifiable(window, text):
    assert {finding.verdict for finding in check(text, window)} == {"unverifiable"}


def test_a_prediction_is_faulted_only_for_wording_against_the_scale(window):
    assert check("I predict low stress (4).", window) == []
    [finding] = check("I predict high stress (4).", window)
    assert finding.verdict == "wrong_direction"
    assert "5 (very relaxed)" in finding.reason


def test_among_softens_only_an_extreme_that_follows_it(window):
    texts = ["Steps of 11,930 were among the highest.", "Steps of 11,930 were the highest among the recorded values."]
    assert [check(text, window)[0].verdict == "supported" for text in texts] == [True, False]


@pytest.mark.parametrize("figure", ["7", "999,999"])
def test_a_wild_figure_stated_outright_is_a_wrong_value(window, figure):
    assert [finding.verdict for finding in check(f"Steps were {figure} on day 2.", window)] == ["wrong_value"]


def test_a_heading_gives_its_channel_to_the_bullets_below(window):
    text = "### Sleep\n- 452 min on day 1\n- 452 min on day 2\n\n1. **Steps**: 5,230 today"
    assert [(finding.channels, finding.verdict) for finding in check(text, window)] == [
        (("sleep_minutes",), "supported"),
        (("sleep_minutes",), "wrong_day"),
        (("steps",), "supported"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "On the days they slept under six hours, screen time averaged 309 minutes.",
        "Before the decline began, steps averaged over 10,000.",
        "The 3-day rolling mean of sleep bottomed out at 339 minutes.",
        "The biggest fall in sleep was 97 minutes.",
        "Sleep rose, then fell, then rose again.",
        "Unlike steps, calls did not decline.",
        "They rated stress on day 14, from 1 (very stressed) to 5 (very relaxed).",
        "On balance, 2 today.",
        "They reported a stress score of 4 on the target day.",
        "Their sleep duration (min) was 438.",
        "Earlier reports of stress were 5 and 3.",
        "They made 45 calls, 23 in the first week and 22 in the second.",
        "Sleep on day 11 was 344... no wait, 318 minutes.",
        "Steps: wk1 10.4k/d vs wk2 5.9k/d (-44%).",
        "Resting heart rate rose. PVT: 52 today.",
        "Yesterday looks like the worst of it, with the highest resting heart rate.",
        "The scale runs from 1 (stressed) to 5 (relaxed), so lower reports are worse.",
    ],
)
def test_true_words_that_are_hard_to_read_raise_no_alarm(window, text):
    assert not [finding for finding in check(f"Calls were 3 today. {text}", window) if finding.is_fault]


@pytest.mark.parametrize(
    "text",
    ["Your HRV has settled nicely.", "Sleep efficiency looks fine.", "Fewer Bluetooth devices suggest isolation."],
)
def test_an_absent_channel_is_named_whatever_is_said_of_it(window, text):
    assert [finding.verdict for finding in check(text, window)] == ["unknown_channel"]

"""What capable writers say, as pairs of sentences: one true, one with a known fault. Both windows are invented."""

from datetime import date, timedelta

import pytest

from balmslab.claims import check

# About the window in conftest.py: the sentence, what makes it true, what makes it false, and the fault.
CASES = {
    "earlier ratings": [
        ("The {} earlier reports average 3.2.", "13", "11", "wrong_arithmetic"),
        ("{} of the 13 reports were 4.", "Six", "Four", "wrong_arithmetic"),
        ("Three of the last four ratings were {}.", "2", "3", "wrong_arithmetic"),
        ("Of the 13 reports, {} were 2.", "three", "five", "wrong_arithmetic"),
        ("Stress ranged from 1 to 5, with {} the most common answer.", "4", "2", "wrong_arithmetic"),
        ("There are six 4s, {} 3s and three 2s.", "two", "five", "wrong_arithmetic"),
        ("Sleep was 401 (day 8) and 318 min (day 11), with stress of 3 and {}.", "1", "4", "wrong_day"),
        ("The only {} came on day 3.", "5", "1", "wrong_day"),
        ("372 min of sleep on day 9 went with a {}.", "3", "5", "wrong_day"),
        ("The last three ratings were 1, {} and 2.", "2", "4", "wrong_day"),
        ("Stress was rated 3 on both days 8 and {}.", "9", "10", "wrong_day"),
        ("The most recent report (Saturday, March 16) was {}.", "2", "4", "wrong_day"),
        ("On March 14 the rating dropped from {} to 1.", "2", "4", "wrong_day"),
    ],
    "correlations": [
        ("Sleep is correlated with screen time (r = {}).", "-0.99", "-0.52", "wrong_arithmetic"),
        ("Steps and resting heart rate are anti-correlated (r = {}).", "-0.71", "-0.35", "wrong_arithmetic"),
        ("Sleep correlates {} with screen time (r = -0.99).", "negatively", "positively", "wrong_direction"),
    ],
    "statistics": [
        ("Sleep: mean = 417.9, median = {}, min = 318, max = 512.", "428", "455", "wrong_arithmetic"),
        ("Resting heart rate was 67 bpm today, above her mean of {}.", "61.8", "58.2", "wrong_arithmetic"),
        ("Today's 389 min of sleep is close to the mean ({} min).", "418", "470", "wrong_arithmetic"),
        ("Sleep on free days is {} minutes longer than the median on work days.", "44", "70", "wrong_arithmetic"),
        (
            "Sleep is {} on free days (mean 457 min) than on work days (402 min).",
            "longer",
            "shorter",
            "wrong_direction",
        ),
        ("Stress was 5 (day 3), 3 (day 8) and 1 (day 11), for an average of {}.", "3.0", "2.3", "wrong_arithmetic"),
        ("On the days rated 2, sleep averaged {} minutes.", "376", "420", "wrong_arithmetic"),
        ("On nights under six hours, screen time averaged {} minutes.", "309", "250", "wrong_arithmetic"),
        ("Apart from day 9, calls ranged from {} to 5.", "2", "3", "wrong_arithmetic"),
        ("Resting heart rate was 57-{} bpm.", "68", "88", "wrong_arithmetic"),
    ],
    "brackets and lists": [
        ("Yesterday was quiet (7,010 steps, {} min of screen time).", "208", "256", "wrong_day"),
        ("Steps (7,010) and sleep ({} min) on day 13 were ordinary.", "430", "389", "wrong_day"),
        ("Last night's sleep (389 min, ~{} h) was short.", "6.5", "9.4", "wrong_value"),
        ("Steps were low on days 8-9 (6,470 and {}).", "5,980", "7,700", "wrong_value"),
        ("Sleep: 389 min today vs. a 14-day average of {} min.", "418", "455", "wrong_arithmetic"),
        ("Screen time rose between the weeks (167 vs. {} min).", "271", "330", "wrong_arithmetic"),
        ("Sleep was longer in week 1 than in week 2 (463 vs. {} min).", "373", "300", "wrong_arithmetic"),
        ("Steps fell by {} between Saturday March 9 (14,210) and day 12 (4,350).", "69%", "40%", "wrong_arithmetic"),
        ("Resting heart rate rose {} bpm to 68 yesterday.", "2", "6", "wrong_arithmetic"),
        ("Sleep was 318 min on {} (day 11).", "Thursday", "Monday", "wrong_day"),
    ],
    "plain directions": [
        ("Steps have {}.", "decreased", "increased", "wrong_direction"),
        ("On workdays, sleep {} to 402 minutes.", "drops", "rises", "wrong_direction"),
        ("Screen time was {} on day 11.", "high", "low", "wrong_direction"),
        ("Resting heart rate came {} from 68 bpm yesterday to 67 today.", "down", "up", "wrong_direction"),
        ("Sleep has {} (512 → 498 → 401).", "fallen", "risen", "wrong_direction"),
    ],
}

# A week from Monday, with times of day, naps, and steps in four slots a day.
NIGHTS = {
    "dates": [(date(2024, 3, 4) + timedelta(days)).isoformat() for days in range(7)],
    "channels": [
        {"name": "sleep_minutes", "values": [400, 390, 410, 380, 395, 480, 324]},
        {"name": "bedtime", "label": "Bedtime", "unit": "clock", "values": [1410, 1400, 1420, 1390, 1430, 30, 70]},
        {"name": "wake_time", "label": "Wake time", "unit": "clock", "values": [390, 380, 400, 370, 410, 530, 440]},
        {"name": "nap_minutes", "label": "Nap duration", "unit": "min", "values": [0, 40, 0, 0, 0, 110, 0]},
        {"name": "naps", "label": "Naps", "unit": "count", "values": [0, 1, 0, 0, 0, 2, 0]},
        {"name": "pulse", "label": "Heart rate", "unit": "bpm", "values": [60, 61, 62, 60, 61, 62, 61]},
        {
            "name": "steps",
            "values": [9000] * 6 + [None],
            "slots": [[0, 3000, 4000, 2000]] * 6 + [[64, 600, None, None]],
        },
    ],
}
OF_NIGHTS = [
    ("Bedtime averages {}.", "23:53", "22:40", "wrong_arithmetic"),
    ("Bedtime averages around {}.", "11:45", "10:15", "wrong_arithmetic"),
    ("Bedtimes run from 23:10 to {}.", "01:10", "02:30", "wrong_value"),
    ("Bedtime can range from 23:10 to {}.", "01:10", "02:30", "wrong_arithmetic"),
    ("They went to bed at {} on Saturday.", "12:30 am", "11:30 pm", "wrong_day"),
    ("Bedtime is 80 minutes {} at weekends than on workdays.", "later", "earlier", "wrong_direction"),
    ("They went to bed after midnight on {} nights.", "two", "four", "wrong_arithmetic"),
    ("The standard deviation of bedtime is {}.", "00:43", "01:20", "wrong_arithmetic"),
    ("The latest wake time was on {}.", "Saturday", "Tuesday", "wrong_day"),
    ("Average sleep duration is {}.", "06:37", "07:15", "wrong_arithmetic"),
    ("They took {} naps.", "3", "5", "wrong_arithmetic"),
    ("They took 3 naps with an average length of {} minutes.", "50", "75", "wrong_arithmetic"),
    ("Mean heart rate is {}.", "61", "70", "wrong_arithmetic"),
    ("She had taken {} steps by 12:00 today.", "664", "900", "wrong_value"),
    ("Steps were {} at 13:00 on day 2.", "4,000", "3,000", "wrong_value"),
]


def assert_told_apart(window, sentence, true, false, fault):
    assert {finding.verdict for finding in check(sentence.format(true), window)} == {"supported"}
    assert {finding.verdict for finding in check(sentence.format(false), window) if finding.is_fault} == {fault}


@pytest.mark.parametrize("case", [case for cases in CASES.values() for case in cases], ids=lambda case: case[0])
def test_the_true_sentence_is_confirmed_and_the_false_one_named(window, case):
    assert_told_apart(window, *case)


@pytest.mark.parametrize("case", OF_NIGHTS, ids=lambda case: case[0])
def test_times_of_day_naps_and_parts_of_a_day(case):
    assert_told_apart(NIGHTS, *case)


@pytest.mark.parametrize(
    "text",
    [
        "Sleep on the last day was 389 min (z = -0.5).",
        "The three retrieved days (3, 8 and 11) were rated 5, 3 and 1, averaging 3.",
        "On similar days, sleep averaged 440 minutes.",
        "Resting heart rate was 57 on day 2, and 58-68 otherwise.",
        "Sleep was 389 minutes on the night before the target day.",
        "Calls have not exceeded 5 since day 3.",
        "Apart from a 335-minute spike on day 11, screen time stayed under 310 min.",
        "Screen time was 335 min on day 11, then fell back to 302.",
        "This is a person aged 55-59.",
        "Sleep averaged 418 minutes, which is in the 30th percentile of similar users (460 minutes).",
        "Reduced screen time would help, and more sleep is an area for improvement.",
        "There are two missing wearable days.",
        "Yesterday was calm. Screen time (208 min) was about average.",
        "Steps peaked at 14,210 on day 6, with a smaller one of 11,930 on day 4.",
        "Steps were 7,010 and 5,230 on the last two days, following a low of 4,350.",
        "Resting heart rate (67 bpm) has not moved much.",
        "Don't sleep more than 400 minutes.",
        "Comparing day 6 with day 5, she slept 86 minutes longer.",
        "After two long weekend lie-ins, sleep has averaged just 373 minutes.",
        "Resting heart rate never exceeded 68 or fell below 57.",
        "The step spike on day 6 (14,210) is 71% above her mean.",
        "Last Monday she slept 401 minutes. This Sunday she slept 12 minutes less.",
        "Her average step count fell by about 4,600.",
        "The best nights both followed screen time under 140 minutes.",
        "Calls were a typical 3 or 4.",
    ],
)
def test_true_words_that_are_hard_to_read_raise_no_alarm(window, text):
    assert not [finding for finding in check(f"Sleep was 452 min on day 1. {text}", window) if finding.is_fault]

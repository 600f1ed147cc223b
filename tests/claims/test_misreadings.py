"""Dense text is easy to misread. True words must raise no alarm, and the same words with a false figure still must."""

import pytest

from balmslab.claims import check

SIMILAR = "The similar days are day 2, day 5 and day 8. "


def verdicts(text, window):
    return {finding.verdict for finding in check(text, window)}


def faults(text, window):
    return [finding for finding in check(text, window) if finding.is_fault]


# About the window in conftest.py: the text, what makes it true, and what makes it false.
@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (SIMILAR + "Screen time ranged from 201 to {} minutes.", "244", "410"),
        (SIMILAR + "Day 8 had the most screen time ({} min).", "244", "410"),
        (SIMILAR + "Last night's 389 minutes of sleep is below their mean of {}.", "422", "590"),
        ("Day 6 had more steps than today ({}).", "14,210", "17,333"),
        ("Day 9 was quieter than day 8 (5,980 vs 6,470 steps; {} vs 244 minutes of screen time).", "262", "377"),
        ("Sleep went the other way, down from 463 to {} minutes a night.", "373", "251"),
        ("Resting heart rate edged up from 58.7 to {} bpm between the two weeks.", "64.9", "74.9"),
        ("Sleep down: 463 → {} min (week 1 vs week 2).", "373", "251"),
        ("Screen time yesterday (208 min) was near the average of {}.", "219", "380"),
        ("She slept {} minutes before the target day.", "389", "577"),
        ("The low ratings came with nights of 355 and {} minutes.", "318", "229"),
        ("Screen time was heavy and variable (291, {} and 302 minutes in date order).", "335", "436"),
        ("Sleep was longer at the weekend (457 minutes) than during the week ({} minutes).", "402", "350"),
        ("Resting heart rate was normal at {} bpm on day 4.", "59", "77"),
        ("Of the 13 earlier ratings, 6 are 4, {} are 3 and a single one is 5.", "2", "5"),
        ("Stress peaked at 5 on day 3, and yesterday's was a {}.", "2", "4"),
        ("She never rated her stress above {}.", "5", "4"),
        ("Resting heart rate rose by 2 bpm to {} yesterday.", "68", "88"),
        ("Steps exceeded {} on all 13 recorded days.", "4,000", "6,000"),
        ("Steps were 6,470, 5,980, NaN, {} and 4,350 on days 8-12.", "6,120", "9,333"),
        ("Steps averaged 8,315 across {} readings.", "13", "9"),
    ],
)
def test_a_true_figure_raises_no_alarm_and_a_false_one_does(window, text, true, false):
    assert not faults(text.format(true), window)
    assert faults(text.format(false), window)


@pytest.mark.parametrize(
    "text",
    [
        "The middle of the scale is the safest call.",
        "Its median of 428 minutes is sitting about 10 minutes over the mean.",
        "The 1 came on day 11, the day after 291 minutes of screen time.",
        "**Estimated stress: 2/5**",
        "I stay near her mean, shaded down for the quieter Saturday: 3.",
        "Less screen time, around 150 minutes, would help.",
        "This week, try setting an alarm for 10 PM.",
        "To get more sleep on weekdays, she must go to bed sooner.",
        "Her sleep has become much less broken.",
        "Sleep rose over the window after its low on day 11.",
        "Short nights raise the risk, while long ones lower it.",
        "There was a sharp dip on days 11 and 12 (318 and 344 minutes).",
        "The three closest nights were much alike, and the latest of the three had the most screen time.",
        "Stress was 4 on day 5, and the night of 512 minutes gave the highest.",
        "Resting heart rate rose by one beat a day, from 60 on day 6 to 63 on day 9, steadily.",
    ],
)
def test_words_that_only_look_like_a_false_claim_raise_no_alarm(window, text):
    assert not faults(f"Sleep was 452 min on day 1. {text}", window)


@pytest.mark.parametrize(
    "text",
    [
        "Sleep was 389 min today. The Crash: she is worn out.",
        "Sleep was 389 min today. When sleep is shortened, people suffer.",
        "Sleep was 389 min today. She may be stressed, but the data do not provide enough information to confirm this.",
        "Sleep was 389 min today. She falls back asleep quickly.",
    ],
)
def test_a_direction_that_could_not_be_refuted_is_not_confirmed(window, text):
    assert [finding.verdict for finding in check(text, window)].count("supported") == 1


@pytest.mark.parametrize(
    "text",
    [
        "Steps {} over the window and peaked on day 6.",
        "Steps averaged 8,315, {} over the window and were lowest on day 12.",
        "Steps {} over the two weeks, and were missing on day 10.",
    ],
)
def test_a_trend_is_settled_beside_a_clause_that_has_a_day_of_its_own(window, text):
    assert verdicts(text.format("fell"), window) == {"supported"}
    assert verdicts(text.format("rose"), window) == {"supported", "wrong_direction"}


def week(**channels):
    units = {"bedtime": "clock", "wake_time": "clock"}
    return {
        "dates": [f"2024-03-{day:02}" for day in range(4, 11)],
        "channels": [
            {"name": name, "label": name.replace("_", " "), "unit": units.get(name, "min"), "values": values}
            for name, values in channels.items()
        ],
    }


NIGHTS = week(
    bedtime=[1380, 1385, 1375, 1380, 1390, 30, 120],
    wake_time=[420, 425, 415, 420, 430, 440, 445],
    deep_sleep_minutes=[60, 55, 70, 65, 50, 62, 58],
    rem_minutes=[100, 95, 110, 90, 105, 99, 120],
    awake_minutes=[55, 50, 52, 48, 45, 30, 26],
    nap_minutes=[0, 40, 0, 0, 0, 25, 0],
)


@pytest.mark.parametrize(
    ("text", "true", "false", "fault"),
    [
        ("Bedtime is {} variable than wake time.", "more", "less", "wrong_direction"),
        ("Wake time is {} consistent than bedtime.", "more", "less", "wrong_direction"),
        ("Bedtime varies {} on weekends than on workdays.", "more", "less", "wrong_direction"),
        ("Deep sleep is {} than REM sleep.", "shorter", "longer", "wrong_direction"),
        (
            "Bedtime was much {} in the last two days than in the first three days.",
            "later",
            "earlier",
            "wrong_direction",
        ),
        ("Time awake averages {} minutes.", "44", "70", "wrong_arithmetic"),
        ("She napped on {} of the 7 days.", "two", "five", "wrong_arithmetic"),
        ("She took {} naps.", "2", "5", "wrong_arithmetic"),
    ],
)
def test_channels_and_spreads_are_compared(text, true, false, fault):
    assert verdicts(text.format(true), NIGHTS) == {"supported"}
    assert verdicts(text.format(false), NIGHTS) == {fault}


def test_a_time_of_day_may_slip_either_way():
    assert verdicts("Bedtime slipped by three hours, from 23:00 on Monday to 02:00 on Sunday.", NIGHTS) == {"supported"}


def test_a_channel_with_no_trend_is_consistent_only_if_it_varies_little():
    assert verdicts("Sleep is consistent.", week(sleep_minutes=[420, 425, 415, 420, 430, 418, 422])) == {"supported"}
    assert verdicts("Sleep is consistent.", week(sleep_minutes=[420, 250, 590, 420, 560, 240, 450])) == {"unverifiable"}


@pytest.mark.parametrize("mean", [60, 53])
def test_the_previous_week_is_that_before_this_week_or_that_before_today(mean):
    pulse = {"name": "resting_hr", "values": [60, 61, 60, 59, 60, 61, 60, 52, 53, 52, 51, 52, 53, 42]}
    window = {"dates": [f"2024-03-{day:02d}" for day in range(1, 15)], "channels": [pulse]}
    text = "Resting heart rate averaged {} over the previous week."
    assert verdicts(text.format(mean), window) == {"supported"}
    assert faults(text.format(mean + 14), window)


def test_a_list_of_what_can_mean_stress_is_no_claim(window):
    assert not faults("Generally, a fall in resting heart rate, and a rise in sleep can indicate calm.", window)
    assert faults("Resting heart rate fell, and a rise in sleep can indicate calm.", window)


def test_the_end_of_a_move_within_the_window_is_no_total():
    active = {"name": "active_minutes", "values": [23, 29, 37, 41, 34, 24, 30]}
    window = {"dates": [f"2024-03-{day:02d}" for day in range(1, 8)], "channels": [active]}
    (fault,) = faults("Active minutes rose from 23 to 72 over the week.", window)
    assert fault.verdict == "wrong_value"
    assert verdicts("Active minutes rose from 23 to 218 over the week.", window) != {"supported"}
    assert not faults("Active minutes rose from 150 the week before to 218 this week.", window)

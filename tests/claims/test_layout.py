"""Headings, lists and tables, about the window in conftest.py."""

import pytest

from balmslab.claims import check
from balmslab.errors import UserError


def judged(text, window):
    return [(text[found.start : found.end], found.verdict) for found in check(text, window)]


def test_a_cell_is_read_with_its_row_and_column_and_keeps_its_own_span(window):
    text = "| Day | Steps | Sleep (h) |\n|---|---|---|\n| 1 | 9,120 | 7.5 |\n| 2 | 8,760 | 7.3 |"
    assert judged(text, window) == [
        ("9,120", "supported"),
        ("7.5", "supported"),
        ("8,760", "wrong_day"),
        ("7.3", "supported"),
    ]


def test_columns_may_be_periods_and_their_change(window):
    text = "Metric | Week 1 | Week 2 | Change\n:-- | --: | --: | --:\nSteps | 10,419 | 5,860 | {}"
    assert {verdict for _, verdict in judged(text.format("-44%"), window)} == {"supported"}
    assert judged(text.format("-20%"), window)[-1] == ("-20%", "wrong_arithmetic")


def test_a_column_with_a_strange_title_raises_no_alarm(window):
    text = "| Signal | Importance |\n|---|---|\n| Resting HR | 40 |"
    assert judged(text, window) == [("40", "unverifiable")]


@pytest.mark.parametrize("heading", ["Today:", "### Day 14", "**March 17**"])
def test_a_heading_dates_the_list_below_it_and_no_more(window, heading):
    text = f"{heading}\n- Steps: 5,230\n- Sleep: 430 min\n- Peak steps 14,210\n\nSleep was 430 min."
    assert [verdict for _, verdict in judged(text, window)] == ["supported", "wrong_day", "supported", "unverifiable"]


@pytest.mark.parametrize(
    "text",
    [
        "Looking over the whole record, I see that sleep averaged 373 minutes\nin the second week.",
        "Sleep averaged <b>373</b> minutes in week 2.",
        "Sleep averaged \x1b[1m373\x1b[0m minutes in week 2.",
    ],
)
def test_a_wrapped_line_and_stray_markup_change_nothing(window, text):
    assert [(found.verdict, found.days[0]) for found in check(text, window)] == [("supported", 8)]


def test_a_huge_table_is_refused(window):
    with pytest.raises(UserError, match="over 1,000 cells"):
        check("| Day | Steps |\n|-|-|\n" + "| 1 | |\n" * 501, window)

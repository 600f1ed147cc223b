import subprocess
import sys

import dspy
import pytest
from dspy.utils import DummyLM

from balmslab.claims import check
from balmslab.claims.extractor import ModelExtractor


def extract(text, window, *claims):
    model = DummyLM([{"claims": list(claims)}])
    with dspy.context(lm=model):
        return check(text, window, ModelExtractor()), model


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"kind": "reading", "channel": "screen_minutes", "when": "day 2", "figure": "139"}, "wrong_day"),
        ({"kind": "reading", "channel": "screen_minutes", "when": "March 6", "figure": "139"}, "supported"),
        ({"kind": "reading", "channel": "screen_minutes", "figure": "139"}, "unverifiable"),
        ({"kind": "mean", "channel": "sleep_minutes", "figure": "about 7 hours"}, "supported"),
        ({"kind": "range", "channel": "resting_hr", "figure": "57-64 bpm"}, "wrong_arithmetic"),
        ({"kind": "count", "channel": "steps", "figure": "under 5,000", "other": "1"}, "supported"),
        ({"kind": "count", "channel": "steps", "figure": "under 7,000", "other": "5 in a row"}, "wrong_arithmetic"),
        ({"kind": "count", "channel": "steps", "figure": "under 7,000", "other": "lots"}, "unverifiable"),
        ({"kind": "trough", "channel": "steps", "when": "two days ago"}, "supported"),
        ({"kind": "change", "channel": "resting_hr", "other": "day 1", "when": "today", "figure": "9"}, "supported"),
        ({"kind": "trend", "channel": "resting_hr", "direction": "down"}, "wrong_direction"),
        ({"kind": "gap", "channel": "steps", "when": "day 9"}, "missing_as_value"),
        ({"kind": "correlation", "channel": "steps", "other": "resting_hr", "direction": "down"}, "supported"),
        ({"kind": "wording", "channel": "stress", "figure": "4", "direction": "down"}, "wrong_direction"),
        ({"kind": "reading", "channel": "hrv", "figure": "40 ms"}, "unknown_channel"),
        ({"kind": "reading", "channel": "steps", "when": "day 15", "figure": "9,120"}, "unverifiable"),
        ({"kind": "change", "channel": "steps", "direction": "up"}, "unverifiable"),
    ],
)
def test_the_model_extracts_and_code_gives_the_verdict(window, claim, verdict):
    quote = f"some wording {claim.get('figure', '')}".strip()
    text = f"First, {quote}."
    [finding], _ = extract(text, window, claim | {"quote": quote})
    assert (text[finding.start : finding.end], finding.verdict) == (quote, verdict)


@pytest.mark.parametrize("invented", [{"quote": "not in the text: 5,230", "figure": "5,230"}, {"figure": "5,230"}])
def test_a_quote_or_figure_that_the_model_made_up_confirms_nothing(window, invented):
    claim = {"quote": "a fair few steps", "kind": "reading", "channel": "steps", "when": "today"} | invented
    [finding], _ = extract("They took a fair few steps.", window, claim)
    assert finding.verdict == "unverifiable"


def test_the_model_sees_no_values(window):
    _, model = extract("Anything.", window)
    prompt = str(model.history[0]["messages"])
    assert "day 14 is today, Sunday 2024-03-17" in prompt
    assert "14210" not in prompt


def test_the_checker_alone_does_not_import_dspy():
    code = "import sys, balmslab.claims; sys.exit('dspy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

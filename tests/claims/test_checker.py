import json
from datetime import date, timedelta

import pytest

from balmslab.claims import MAX_LENGTH, check, check_file, unchecked_share
from balmslab.errors import UserError


def one_channel(values, **channel):
    dates = [(date(2023, 1, 1) + timedelta(days)).isoformat() for days in range(len(values))]
    return {"dates": dates, "channels": [{"name": "steps", "values": values} | channel]}


def verdicts(text, window):
    return [finding.verdict for finding in check(text, window)]


def test_a_wrong_day_says_where_the_value_is(window):
    text = "All is well. Screen time was 139 minutes on day 2, I think."
    [finding] = check(text, window)
    assert text[finding.start : finding.end].startswith("Screen time was 139 minutes on day 2")
    assert finding.reason == "139 min is day 3, not day 2; Screen time on day 2 is 201 min"
    assert (finding.channels, finding.days, finding.days_off) == (("screen_minutes",), (2,), 1)
    assert (finding.stated, finding.true) == (139, 201)


def test_stated_and_true_values_share_the_channels_unit(window):
    [finding] = check("They slept 9.5 hours today.", window)
    assert (finding.verdict, finding.stated, finding.true) == ("wrong_value", 570, 389)


@pytest.mark.parametrize(
    ("text", "dimension"),
    [
        ("Steps were 5,230 today.", "C1"),
        ("Steps were lower in week 2 than in week 1.", "C2"),
        ("Resting heart rate rose by 9 bpm.", "C3"),
        ("Sleep bottomed out five days after steps peaked.", "C4"),
        ("Steps peaked on day 6.", "C5"),
        ("Steps are inversely correlated with resting heart rate.", "C6"),
    ],
)
def test_each_claim_has_its_dimension(window, text, dimension):
    assert [(finding.verdict, finding.dimension) for finding in check(text, window)] == [("supported", dimension)]


@pytest.mark.parametrize(
    ("figure", "verdict"),
    [
        ("12,680", "supported"),
        ("12,700", "supported"),
        ("12.7k", "supported"),
        ("12,600", "supported"),
        ("12k", "supported"),
        ("about 13,300", "supported"),
        ("about 13,330", "wrong_value"),
        ("12,690", "wrong_value"),
        ("12.8k", "wrong_value"),
    ],
)
def test_a_figure_may_be_rounded_cut_or_hedged(figure, verdict):
    assert verdicts(f"Steps today were {figure}.", one_channel([7000, 8000, 12680])) == [verdict]


@pytest.mark.parametrize(
    ("hours", "holds"), [("5", True), ("6", True), ("5.8", True), ("5.9", True), ("5.7", False), ("4", False)]
)
def test_a_cut_figure_holds_however_much_the_cut_loses(hours, holds):
    window = one_channel([353], name="sleep_minutes")  # 5.88 hours
    assert verdicts(f"They slept {hours} hours today.", window) == ["supported" if holds else "wrong_value"]


def test_one_mistake_is_one_fault(window):
    assert verdicts("Resting heart rate fell to 49 on day 13.", window) == ["unverifiable", "wrong_value"]
    assert verdicts("Resting heart rate fell to 68 on day 13.", window) == ["wrong_direction", "supported"]


def test_times_reach_across_a_year():
    year = one_channel([5000 + 10 * day for day in range(1, 366)])
    assert verdicts("Steps were 5,590 on February 28 and 8,000 on day 300.", year) == ["supported"] * 2
    assert verdicts("Steps averaged 8,505 over the last 30 days.", year) == ["supported"]
    assert verdicts("Steps were higher in March than in October.", year) == ["wrong_direction"]
    assert check("Steps were 5,010 on day 200.", year)[0].days_off == 199
    assert verdicts("Steps were 5,060 on Friday.", year) == ["unverifiable"]


def test_a_users_channel_takes_the_synonyms_of_the_one_that_it_stands_for():
    window = one_channel([7.5, 6.0, 8.25], name="night_h", label="Sleep (hours)", unit="hours")
    assert verdicts("They slept 360 minutes yesterday.", window) == ["supported"]
    assert verdicts("The shortest night was last night.", window) == ["wrong_day"]


def test_a_channel_may_be_negative():
    window = one_channel([0.2, -0.4, 0.1], name="temp", label="Skin temperature", unit="°C")
    assert verdicts("Skin temperature was -0.4 °C on day 2.", window) == ["supported"]
    assert verdicts("Skin temperature was -0.4 °C on day 3.", window) == ["wrong_day"]


def test_a_text_with_no_claims_is_wholly_unchecked(window):
    for text in ("", "They seem fine.", "Steps were 9,120 on day 20."):
        assert unchecked_share(text, check(text, window)) == 1
    text = "Steps peaked on day 6. They seem fine to me."
    assert unchecked_share(text, check(text, window)) == pytest.approx(16 / 33)


def test_a_huge_text_or_one_that_is_not_text_is_refused(window):
    with pytest.raises(UserError, match="the limit is 50,000"):
        check("x" * (MAX_LENGTH + 1), window)
    with pytest.raises(UserError, match="must be a string"):
        check(None, window)


def test_a_file_gives_one_record_a_line_and_its_labels_are_ignored(record, tmp_path):
    labelled = record | {"id": "a", "text": "Steps peaked on day 5.", "sentences": [{"label": "supported"}]}
    path = tmp_path / "texts.jsonl"
    path.write_text(f"{json.dumps(labelled)}\n\n{json.dumps(record | {'text': 'Fine.'})}\n", encoding="utf-8-sig")
    first, second = json.loads(json.dumps(list(check_file(path)), allow_nan=False))
    assert (first["id"], [claim["verdict"] for claim in first["claims"]]) == ("a", ["wrong_day"])
    assert second == {"id": 3, "claims": [], "unchecked": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{oops", "not valid JSON"),
        (b"\xff\xfe", "not UTF-8"),
        (b"[1]", "an object with"),
        (b'{"text": "x", "dates": ["2024-01-01"]}', "list under 'channels'"),
    ],
)
def test_a_bad_line_is_named(record, tmp_path, line, message):
    path = tmp_path / "texts.jsonl"
    path.write_bytes(json.dumps(record | {"text": ""}).encode() + b"\n" + line)
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        list(check_file(path))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*absent"):
        list(check_file(tmp_path / "absent.jsonl"))


def test_a_text_that_would_take_too_long_is_refused(monkeypatch, window):
    monkeypatch.setattr("balmslab.claims.verify.statements._MOST_WORK", 1000)
    assert verdicts("Steps peaked on day 6. " * 2, window) == ["supported"] * 2
    with pytest.raises(UserError, match="too many claims"):
        check("Steps peaked on day 6. " * 20, window)

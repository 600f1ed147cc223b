import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balmslab import Cube, Run, Scale, UserError, check
from balmslab.evidence.cases import window_of
from balmslab.lens import questions
from balmslab.lens.bands import band_of, narrative, read_bands
from balmslab.lens.pairs import split_people
from balmslab.lens.predicting import LensStudy
from balmslab.lens.streams import Prompt, Stream, streams_of
from balmslab.report.lens import LensResults
from balmslab.study.context import Context

WORSE, BETTER = (Scale(min=1, max=5, better=end) for end in ("low", "high"))
SCALES = {"stress": WORSE, "sleep": BETTER, "sleep_quality": BETTER}


def pairs_of(run):
    return LensStudy(Context(run), run.cases[0]).pairs


@pytest.mark.parametrize(
    ("scale", "values", "bands"),
    [
        (WORSE, [1, 2, 3, 4, 5], [0, 0, 1, 2, 3]),
        (BETTER, [1, 2, 3, 4, 5], [3, 2, 1, 0, 0]),
        (Scale(min=0, max=3, better="low"), [0, 1, 2, 3], [0, 1, 2, 3]),
        (Scale(min=0, max=100, better="high"), [100, 75, 74, 25, 24], [0, 0, 1, 2, 3]),
        (Scale(min=0.1, max=0.5, step=0.1, better="low"), [0.2, 0.3, 0.4], [0, 1, 2]),
    ],
)
def test_bands_count_from_the_better_end(scale, values, bands):
    assert band_of(values, scale).tolist() == bands


def test_a_narrative_has_a_sentence_an_item_and_an_overall_level():
    assert narrative({"stress": 3, "sleep_quality": 0}, SCALES) == (
        "Stress problems were severe. Sleep quality problems were minimal. Overall they were moderate."
    )


def test_an_item_with_no_better_end_gets_a_level_and_no_severity():
    scales = {"stress": WORSE, "arousal": Scale(min=1, max=5)}
    assert narrative({"stress": 1, "arousal": 3}, scales) == "Stress problems were mild. Arousal was very high."


@pytest.mark.parametrize("name", ["sleep_quality", "severe_pain", "no fun, and tired", "PHQ-4.1 (sum)", "Müdigkeit"])
@pytest.mark.parametrize("scale", [BETTER, Scale(min=0, max=10)])
def test_every_template_is_read_back_whatever_the_item_is_called(name, scale):
    scales = {"sleep": WORSE, name: scale}
    for bands in (dict(zip(scales, each, strict=True)) for each in product(range(4), repeat=2)):
        assert read_bands(narrative(bands, scales), scales) == bands


@pytest.mark.parametrize(
    ("text", "bands"),
    [
        ("They had mild stress, but sleep quality was a severe problem.", {"stress": 1, "sleep_quality": 3}),
        ("Stress and sleep problems were both moderate.", {"stress": 2, "sleep": 2}),
        ("Stress was not a problem; there were no sleep problems.", {"stress": 0, "sleep": 0}),
        ("Stress was discussed, and sleep was a mild problem.", {"sleep": 1}),
        ("Stress problems were mild. Stress problems were severe.", {"stress": 1}),
        ("Stress was not severe.", {}),
        ("Stress was mild to moderate.", {}),
        ("Distress was severe.", {}),
        ("", {}),
    ],
)
def test_free_wording_is_read_and_an_unclear_one_is_not_guessed(text, bands):
    assert read_bands(text, SCALES) == bands


@given(count=st.integers(2, 60), shares=st.sampled_from([(70, 15, 15), (98, 1, 1), (1, 0, 99), (1, 98, 1)]))
def test_training_and_test_are_never_empty_and_do_not_depend_on_order(count, shares):
    people = [f"p{number}" for number in range(count)]
    splits = split_people(people, shares)
    assert {"train", "test"} <= set(splits.values())
    assert splits == split_people(people[::-1] * 2, shares)


def test_one_participant_cannot_be_split():
    with pytest.raises(UserError, match="at least two"):
        split_people(["p1"], (70, 15, 15))


def test_the_export_is_strict_json_with_each_person_in_one_split(tmp_path):
    run = Run(sim_people=20, sim_days=10, lookback=5, channels="wearable", out=tmp_path)
    counts = LensResults(run).export_pairs()
    lines = (tmp_path / "lens" / "pairs.jsonl").read_text().splitlines()
    records = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert counts["participants"].tolist() == [14, 3, 3]
    assert len({(record["participant"], record["split"]) for record in records}) == 20
    assert counts["narrative"].sum() == len(run.cases[0])
    assert {record["topic"] for record in records} == {"", *run.cube.scales}
    assert any(None in stream["values"] for record in records for stream in record["streams"])

    first, report = records[0], run.cube.reports.isel(report=0)
    assert first["bands"] == {item: band_of(report[item], scale) for item, scale in run.cube.scales.items()}


def test_an_unanswered_item_and_one_that_the_track_shows_are_not_narrated(tmp_path):
    run = Run(sim_people=3, sim_days=8, inputs="sensors+mood", out=tmp_path)
    run.cube = Cube(run.cube.tree.copy(deep=True))
    run.cube.tree["reports"]["anxiety"].to_numpy()[0] = np.nan
    first = pairs_of(run)[0]
    assert list(first.bands) == ["stress", "low_day"]
    assert "Their mood was" in str(first.prompt)


def test_an_unknown_item_is_named(shapes_run):
    with pytest.raises(UserError, match="Did you mean 'mood'"):
        LensResults(shapes_run(lens_items=["mod"]))


@pytest.mark.parametrize(
    ("values", "answer"),
    [
        ([np.nan, 9, 2], "Steps averaged 5.5, had one missing day and peaked on day 2."),
        ([9, 9], "Steps averaged 9 and had no missing days."),
        ([5, 5, 5], "Steps averaged 5 and had no missing days. It showed no clear trend over the window."),
        ([1, 2, 3, 4, 4], "Steps averaged 2.8, had no missing days and peaked on day 4. It rose over the window."),
        (
            [*[np.nan] * 11, 3, 2, 1],
            "Steps averaged 2, had 11 missing days and peaked on day 12. It fell over the window.",
        ),
    ],
)
def test_a_description_is_computed(values, answer):
    assert questions.describe(Stream("Steps", "Steps", np.array(values, dtype=float))) == answer


def test_the_claim_checker_supports_each_fact_of_a_description_and_faults_no_narrative(tmp_path):
    run = Run(sim_people=3, sim_days=16, lookback=7, lens_hours=0, out=tmp_path)
    for pair in pairs_of(run):
        if pair.kind == "narrative":
            assert {c.verdict for c in check(pair.answer, window_of(run.cases[0][pair.case]))} <= {"unverifiable"}
        elif pair.kind == "alignment":
            verdicts = [claim.verdict for claim in check(pair.answer, window_of(run.cases[0][pair.case]))]
            facts = [fact for fact in questions.Facts.of(pair.prompt.streams[0]) if fact is not None]
            assert verdicts == ["supported"] * (1 + len(facts)), pair.answer


def test_a_sub_day_stream_ends_with_the_last_whole_slot_before_the_cutoff(tmp_path):
    case = Run(sim_people=2, sim_days=8, lookback=3, out=tmp_path).cases[0][5]
    days = np.arange(24, dtype=np.float32).reshape(3, 8)
    case = replace(case, daily={}, slots={"steps": days}, cutoff=case.date + np.timedelta64(7, "h"))
    assert streams_of(case, 12)[0].values.tolist() == [14, 15, 16, 17]
    assert streams_of(case, 1000)[0].values.tolist() == list(range(18))
    assert streams_of(case, 0) == ()


def test_the_controls_change_the_sensors_and_keep_the_persons_own_reports():
    own, other, reports = (Stream(name, name, np.ones(3), sensor=name != "c") for name in "abc")
    prompt = Prompt((own, reports), "?")
    assert prompt.with_sensors_of(None).streams == (reports,)
    assert prompt.with_sensors_of(Prompt((other, replace(reports)), "?")).streams == (other, reports)


def test_the_shapes_cohort_puts_its_effect_in_nothing_that_the_text_shows(shapes_run):
    planted, none = ([p for p in pairs_of(shapes_run(sim_effect=e)) if p.kind == "narrative"] for e in (1, 0))
    assert [(str(p.prompt), p.answer) for p in planted] == [(str(p.prompt), p.answer) for p in none]

    def lateness_by_stress(pairs):
        hours = [np.nanargmax(pair.prompt.streams[1].values) % 48 for pair in pairs]
        return np.corrcoef(hours, [pair.bands["stress"] for pair in pairs])[0, 1]

    assert lateness_by_stress(planted) > 0.7 > 0.4 > abs(lateness_by_stress(none))

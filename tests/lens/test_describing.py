from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from balmslab.lens import questions
from balmslab.lens.describing import describe_held_out, description_scores, marks
from balmslab.lens.narrator import Answer
from balmslab.lens.predicting import LensStudy
from balmslab.lens.streams import Stream
from balmslab.study.context import Context

TRUE = "Steps averaged 2.8, had one missing day and peaked on day 4. It rose over the window."
ALL_RIGHT = {"mean": 1, "missing": 1, "peak": 1, "trend": 1}


def stream(*values, name="Steps"):
    return Stream(name, name, np.array(values, dtype=float))


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (TRUE, []),
        (TRUE.replace("day 4", "day 5"), []),  # the two tie
        (TRUE.replace("day 4", "day 44"), ["peak"]),
        (TRUE.replace("day 4", "day 6"), ["peak"]),
        (TRUE.replace("2.8", "2.85"), ["mean"]),
        (TRUE.replace("one missing day", "no missing days"), ["missing"]),
        (TRUE.replace("rose", "showed no clear trend"), ["trend"]),
        (TRUE.partition(" It")[0], ["trend"]),
        ("", ["mean", "missing", "peak", "trend"]),
    ],
)
def test_a_fact_that_is_wrong_or_left_out_earns_nothing(text, wrong):
    assert marks(text, stream(1, 2, 3, 4, 4, np.nan)) == ALL_RIGHT | dict.fromkeys(wrong, 0)


def test_a_fact_that_the_stream_lacks_is_not_marked():
    assert marks(TRUE, stream(2.8, np.nan)) == {"mean": 1, "missing": 1}


def test_a_channels_name_is_not_taken_for_a_fact():
    own = stream(1, 2, 3, 4, 4, np.nan, name="Hourly averaged heart rate")
    assert marks(questions.describe(own).replace("2.8", "9"), own) == ALL_RIGHT | {"mean": 0}


def test_a_system_is_scored_by_the_checker_and_beside_a_guess(shapes_run):
    def saying(change):
        return SimpleNamespace(
            answer=lambda prompts: [Answer(change(p.streams[0]), 1, 1, 0) for p in prompts],
        )

    def trough_for_peak(own):
        facts = questions.Facts.of(own)
        return questions.describe(own, facts._replace(peak=np.nanargmin(own.values) + 1))

    run = shapes_run(sim_people=40)
    study = LensStudy(Context(run), run.cases[0])
    study.narrators = {
        "true": saying(questions.describe),
        "trough": saying(trough_for_peak),
        "mute": saying(lambda _: ""),
    }
    scores = description_scores(describe_held_out(study)).set_index("system")
    assert scores["n"].tolist() == scores["n_peak"].tolist() == [24] * 4
    assert scores["n_claims"][:3].tolist() == [96, 96, 0]
    assert scores["fault_rate"][:3].tolist() == pytest.approx([0, 0.25, np.nan], nan_ok=True)
    assert scores["peak"][:3].tolist() == [1, 0, 0]
    assert scores.loc["most_common", "mean"] == 1
    assert 0 < scores.loc["most_common", "peak"] < 0.5


@pytest.mark.parametrize(
    ("days", "missing", "header"),
    [(9, 2, "S 5±0"), (10, 0, "S 5±0, no missing"), (14, 2, "S 5±0, two missing"), (90, 83, "S 5±0, 83 missing")],
)
def test_a_long_streams_header_counts_its_gaps_in_the_words_of_the_answer(days, missing, header):
    own = Stream("S", "S", np.where(np.arange(days) < missing, np.nan, 5.0))
    assert own.header == header
    assert header.partition(", ")[2] in questions.describe(own)
    assert replace(own, minutes=30).header.endswith("5±0")


@pytest.mark.parametrize(("lookback", "copied"), [(7, False), (14, True)])
def test_the_guess_is_given_whatever_the_header_tells_lens(shapes_run, lookback, copied):
    run = shapes_run(sim_people=40, lookback=lookback)
    study = LensStudy(Context(run), run.cases[0])
    study.narrators = {}
    assert describe_held_out(study)["missing"].all() == copied

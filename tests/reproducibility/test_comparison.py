"""Scores and rankings, on folders whose predictions are rewritten so that the right answer is known."""

import itertools
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.command import balmslab
from support.finished import finished

from balmslab import Run, UserError
from balmslab.reproducibility.comparison import compare
from balmslab.reproducibility.figures import differences


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return finished(Run(out=tmp_path_factory.mktemp("original"), sim_people=8, sim_days=30, baselines=[]))


@pytest.fixture
def folder(original, tmp_path):
    """Gives a copy of a run of the median, with made-up agents whose rows are functions of the median's."""
    numbers = itertools.count()

    def make(manifest=None, **agents):
        copy = shutil.copytree(original, tmp_path / f"copy{next(numbers)}")
        median = pd.read_parquet(copy / "predictions.parquet")
        rows = [agent(median.assign(system=name, backbone="openai/x")) for name, agent in agents.items()]
        pd.concat([median, *rows], ignore_index=True).to_parquet(copy / "predictions.parquet")
        content = json.loads((copy / "manifest.json").read_bytes())
        (manifest or (lambda _: None))(content)
        (copy / "manifest.json").write_text(json.dumps(content))
        return copy

    return make


def off_by(size, seed=0, **columns):
    """An agent that misses by up to ``size``."""
    return lambda rows: rows.assign(
        prediction=rows["label"] + np.random.default_rng(seed).uniform(0, size, len(rows)), **columns
    )


def test_a_difference_is_paired_on_the_shared_cases_and_clustered_by_participant(folder):
    def first_days(count, agent):
        return lambda rows: agent(rows).groupby("participant").head(count)

    a, b = folder(agent=first_days(12, off_by(1))), folder(agent=first_days(10, off_by(2, seed=1)))
    before, after = (pd.read_parquet(run / "predictions.parquet").query("system == 'agent'") for run in (a, b))
    pairs = before.merge(after, on=["case", "participant"])
    gaps = (pairs["prediction_y"] - pairs["prediction_x"]).groupby(pairs["participant"]).mean()
    answers = [np.floor(pairs[f"prediction_{side}"] + 0.5).clip(1, 5) for side in "xy"]

    comparison = compare(a, b)
    row = comparison.differences.set_index("name").loc["agent"]
    assert (row["n"], row["n_participants"], row["difference"]) == (80, 8, pytest.approx(gaps.mean()))
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(
        stats.ttest_1samp(gaps, 0).confidence_interval()
    )
    assert row["flipped"] == (answers[0] != answers[1]).mean()
    assert "Nothing on record explains the change in agent." in repr(comparison)
    assert differences(comparison).axes[1].patches[1].get_width() == row["flipped"]


def test_a_failure_is_another_answer_and_too_many_cost_the_rank(folder):
    comparison = compare(folder(agent=lambda r: r), folder(agent=lambda r: r.assign(failed=r.index % 2 == 0)))
    assert comparison.differences["flipped"].tolist() == pytest.approx([0, 0.5], abs=0.01)
    assert comparison.rankings[0].changed
    assert "unranked" in repr(comparison)


def test_a_reversal_beyond_noise_is_told_from_one_within_it(folder):
    a = folder(good=off_by(0.1), poor=off_by(0.5), one=off_by(4, seed=1), other=off_by(4, seed=2))
    b = folder(good=off_by(0.5), poor=off_by(0.1), one=off_by(4, seed=2), other=off_by(4, seed=1))
    comparison = compare(a, b)
    (ranking,) = comparison.rankings
    assert [set(pair) for pair in ranking.reversals] == [{"good", "poor"}, {"one", "other"}]
    assert ranking.firm == [("good", "poor")]
    assert "Beyond noise in both runs: poor overtook good." in repr(comparison)
    tested = comparison.differences.dropna(subset="p")
    assert tested["p_holm"].min() == pytest.approx(4 * tested["p"].min(), abs=0)
    assert not compare(a, a).rankings[0].changed


def test_one_lucky_replicate_is_no_finding(folder):
    def replicated(*sizes):
        return lambda rows: pd.concat([off_by(size, replicate=number)(rows) for number, size in enumerate(sizes)])

    a = folder(agent=replicated(2, 2, 2), rival=off_by(1.7))
    lucky, better = (compare(a, folder(agent=replicated(*each), rival=off_by(1.7))) for each in ([2, 2, 0], [1, 1, 1]))
    assert [each.differences["p"].iloc[1] < 0.05 for each in (lucky, better)] == [False, True]
    turned = ("rival", "agent")
    assert [(turned in each.rankings[0].reversals, turned in each.rankings[0].firm) for each in (lucky, better)] == [
        (True, False),
        (True, True),
    ]


def test_one_backbone_is_paired_with_another_but_not_with_one_of_two(folder):
    a = folder(agent=off_by(1))
    swapped = compare(a, folder(agent=off_by(2, backbone="openai/y")))
    assert swapped.differences["touched_by"].tolist() == ["", "backbone"]
    assert 'paired across backbone, which is "openai/x" in A, "openai/y" in B' in repr(swapped)

    def two(rows):
        return pd.concat([rows.assign(backbone="openai/y"), rows.assign(backbone="openai/z")])

    unpaired = compare(a, folder(agent=two))
    assert unpaired.differences["name"].tolist() == ["median"]
    assert unpaired.notes[1:] == [
        "Nothing is paired with A's agent.",
        "Nothing is paired with B's agent (y) and agent (z).",
    ]


def test_runs_with_no_case_in_common(folder):
    b = folder()
    rows = pd.read_parquet(b / "predictions.parquet")
    rows.assign(case="other/" + rows["case"]).to_parquet(b / "predictions.parquet")
    comparison = compare(folder(), b)
    assert (comparison.differences.empty, comparison.rankings, differences(comparison)) == (True, [], None)
    assert "They share 0." in repr(comparison)


def test_errors_on_another_target_are_not_equated(original, tmp_path):
    other = finished(Run(out=tmp_path, sim_people=8, sim_days=30, baselines=[], target="mood"))
    comparison = compare(original, other)
    assert (comparison.differences.empty, comparison.rankings) == (True, [])
    assert 'MAE: its target is "stress" in A, "mood" in B' in repr(comparison)


def test_fault_rates_are_equated_only_under_one_claim_checker(folder):
    def with_claims(copy, false_every):
        rows = pd.read_parquet(copy / "predictions.parquet").query("system == 'agent'").reset_index()
        verdicts = np.where(rows.index % false_every, "supported", "wrong_day")
        pd.concat([rows.assign(verdict=verdicts), rows.assign(verdict="unverifiable")]).to_parquet(
            copy / "claims.parquet"
        )
        return copy

    def another_checker(manifest):
        manifest["metrics"]["fault_rate"]["claim checker"] = "0"

    agent = off_by(1, rationale="Words.")
    a = with_claims(folder(agent=agent), 2)
    row = compare(a, with_claims(folder(agent=agent), 4)).differences.iloc[-1]
    assert row[["a", "b", "difference"]].tolist() == pytest.approx([0.5, 0.25, -0.25], abs=0.01)
    refused = compare(a, with_claims(folder(another_checker, agent=agent), 4))
    assert set(refused.differences["metric"]) == {"mae"}
    assert "claim checker's code differs" in refused.refused["fault_rate"]


def test_one_construct_under_two_rubrics_is_not_equated(done, server):
    keys = {"cot": True, "limit": 2, "judges": [server.backbone], "constructs": "empathy"}
    comparison = compare(done(**keys, rubrics="counselbench"), done(**keys, rubrics="mentalalign"))
    assert "B measures empathy by another definition, in mentalalign." in comparison.refused["counselbench.empathy"]
    assert set(comparison.differences["judge"]) == {""}


def test_other_code_and_libraries_are_named(folder):
    def upgrade(manifest):
        manifest["sources"] |= {"balmslab.baselines": "0", "balmslab.report": "0"}
        manifest["commits"]["balmslab"] = "1234567890abcdef"
        manifest["versions"]["numpy"] = "9.0\x1b[2J"

    code, library = compare(folder(), folder(upgrade)).changes
    assert code.detail.startswith("its source differs in baselines; the commit is")
    assert code.detail.endswith('"1234567890" in B')
    assert (library.subject, library.detail.endswith(r'"9.0\u001b[2J" in B')) == ("numpy", True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda copy: (copy / "manifest.json").unlink(), "has no manifest.json"),
        (lambda copy: (copy / "manifest.json").write_text("[1"), "is not a manifest"),
        (lambda copy: (copy / "manifest.json").write_text('{"format_version": 1}'), "has no valid `created`.*--replay"),
        (lambda copy: (copy / "manifest.json").write_text('{"format_version": 99}'), "needs a newer balmslab"),
        (lambda copy: (copy / "predictions.parquet").unlink(), "predictions.parquet is missing"),
        (lambda copy: (copy / "claims.parquet").write_text("x"), "claims.parquet is damaged"),
    ],
)
def test_a_spoilt_folder_is_one_clear_error(original, folder, spoil, message):
    spoil(copy := folder())
    with pytest.raises(UserError, match=message):
        compare(original, copy)


def test_the_command_prints_the_comparison_and_writes_nothing(folder, tmp_path):
    a, b = folder(agent=off_by(1)), folder(agent=off_by(2))
    before = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")}
    done = balmslab(tmp_path, "compare", a.name, b.name)
    assert (done.returncode, done.stdout) == (0, f"{compare(a, b)}\n")
    assert "SIMULATED" in done.stdout
    assert {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")} == before

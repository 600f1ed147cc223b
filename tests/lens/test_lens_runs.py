import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from balmslab import Cube, Run, UserError, load, publish
from balmslab.audit.checking import check_claims
from balmslab.benchmark.grid import Cell
from balmslab.lens import extra, narrating
from balmslab.lens.narrator import Answer
from balmslab.lens.pairs import split_people
from balmslab.lens.params import LensKeys
from balmslab.lens.predicting import LensStudy
from balmslab.report.lens import LensResults
from balmslab.study.context import Context

ROOT = Path(__file__).parents[2]


def study_of(run):
    return LensStudy(Context(run), run.cases[0])


def people_in(run, split):
    splits = split_people(run.cases[0].table["participant"], run.params.lens_split)
    return {person for person, own in splits.items() if own == split}


def test_lens_is_scored_beside_the_others_on_people_that_it_has_not_seen(lens_run, server):
    run = lens_run(agents=["lens", "health_llm"], backbones=[server.backbone], variants=["plain", "other_person"])
    own = run.predict_agents().query("system == 'lens'")
    assert set(own["participant"]) == people_in(run, "test")
    assert len(list(run.folder.path.glob("lens/*.safetensors"))) == 1
    run.audit()
    board = publish(run).leaderboard.query("samples == 'held_out' and variant == ''").set_index("system")
    assert board["n"].to_dict() == {"median": 8, "lens": 8, "health_llm": 8}
    assert board.loc["lens", "n_failed"] == 8  # six steps teach it no sentence
    assert set(run.estimate().query("system == 'lens'")["calls"]) == {own["calls"].sum() / 2}


@pytest.mark.parametrize(
    ("target", "text", "low", "high"),
    [
        ("stress", "Stress problems were severe.", 5, 5),
        ("mood", "Stress problems were mild. Mood problems were severe.", 1, 1),
        ("mood", "Mood problems were minimal.", 4, 5),
        ("anxiety", "Anxiety problems were moderate.", 51, 75),
        ("low_day", "Low day problems were moderate.", 1, 1),
    ],
)
def test_the_score_is_a_point_of_the_band_that_the_narrative_gives_the_target(tmp_path, target, text, low, high):
    study = study_of(Run(sim_people=4, sim_days=10, lookback=3, target=target, out=tmp_path))
    study.narrator = SimpleNamespace(
        answer=lambda prompts: [Answer(text, 1, 1, 0)] * len(prompts), training={"revision": "", "weights": ""}
    )
    predictions = study.predict(Cell("lens", study.cases.setting))
    assert not predictions["failed"].any()
    assert predictions["prediction"].between(low, high).all()


def test_nothing_of_a_test_participant_reaches_the_weights(lens_run, tmp_path):
    def weights(split):
        run = lens_run(out=tmp_path / split)
        run.folder.path.mkdir()
        people, tree = list(people_in(lens_run(), split)), run.cube.tree.copy(deep=True)
        tree["reports"]["stress"].to_numpy()[np.isin(tree["reports"]["participant"], people)] = 5
        tree["intraday"]["steps"].to_numpy()[np.isin(tree["intraday"]["participant"], people), :, :9] = 999
        run.cube = Cube(tree)
        return study_of(run).narrator.training["weights"]

    assert weights("nobody") == weights("test") == weights("validation") != weights("train")


def test_a_finished_run_needs_neither_its_weights_nor_torch(lens_run, monkeypatch):
    run = lens_run()
    first = run.predict_agents()
    next(run.folder.path.glob("lens/*.safetensors")).unlink()
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    assert lens_run(replay=True).predict_agents().equals(first)
    with pytest.raises(UserError, match="Cannot replay"):
        lens_run(replay=True, lens_steps=[2, 5]).predict_agents()


def test_a_version_1_run_loads_and_is_kept_when_lens_trains_afresh_in_its_folder(tiny_backbone, tmp_path):
    stored = ROOT / "tests/stored/v1/lens"
    copy = shutil.copytree(stored, tmp_path / "copy")
    pd.testing.assert_frame_equal(
        load(copy).leaderboard[["system", "n", "mae"]], pd.read_csv(stored / "leaderboard.csv")[["system", "n", "mae"]]
    )
    results = LensResults(Run(copy / "params.yaml", out=copy, lens_backbone=tiny_backbone()))
    results.save()
    assert len(results.descriptions)
    (earlier,) = copy.glob("earlier/*")
    for file in (stored / "lens").iterdir():
        assert (earlier / "lens" / file.name).read_bytes() == file.read_bytes()
    assert (copy / "journal.jsonl").read_bytes().startswith((stored / "journal.jsonl").read_bytes())


def test_answers_of_other_weights_are_not_mixed_in(lens_run):
    run = lens_run()
    run.predict_agents()
    (own,) = run.folder.path.glob("lens/*.safetensors")
    other = study_of(lens_run(lens_learning_rate=0.01)).narrator
    assert other.training
    other.path.replace(own)
    with pytest.raises(UserError, match="must not mix two models"):
        lens_run(variants="shuffled_days").predict_agents()


def test_the_evaluation_has_every_control_and_both_rivals(lens_run, server):
    run = lens_run(lens_text_rival=server.backbone, lens_chart_rival=server.backbone, lens_rival_limit=3)
    results = LensResults(run)
    results.save()
    scores = pd.read_csv(run.folder.path / "lens" / "scores.csv").set_index("system")
    controls = dict.fromkeys(["lens", "other_person", "no_sensors", "most_common", "best_fixed"], 8)
    assert scores["n"].to_dict() == controls | {"text": 3, "chart": 3}
    assert scores.loc[["text", "chart"], "n_incomplete"].tolist() == [0, 0]
    assert [len(call.images) for call in server.calls] == [0, 0, 0, 1, 1, 1]
    assert all(("Steps every 30 min: [" in call.text) != bool(call.images) for call in server.calls)
    assert results.tokens.set_index("streams").loc["sub-day", "saving"] > 0.9
    assert "an interval needs 5 participants" in results.verdict
    for figure in (results.plot_training(), results.plot_scores(), results.plot_case()):
        assert figure.png().startswith(b"\x89PNG")
    with pytest.raises(UserError, match="Unknown held-out case"):
        results.plot_case("nobody/2024-01-07")


def test_the_tuned_rival_is_reported_beside_lens_and_replays(lens_run, monkeypatch):
    run = lens_run(lens_text_tuned=True, lens_hours=10)
    results = LensResults(run)
    results.save()
    assert len(list(run.folder.path.glob("lens/*.safetensors"))) == 2
    scores = pd.read_csv(run.folder.path / "lens" / "scores.csv").set_index("system")
    assert scores.loc["text_tuned", "n"] == scores.loc["lens", "n"]
    assert scores.loc["text_tuned", "tokens"] > scores.loc["lens", "tokens"]
    minutes = results.training.groupby("system")["seconds"].sum() / 60
    assert scores["training_minutes"].dropna().to_dict() == pytest.approx(minutes.to_dict(), rel=1e-3)
    assert results.training.groupby("system")["step"].max().to_dict() == {"lens": 6, "text_tuned": 6}
    assert results.side_by_side.columns.tolist() == ["lens", "text_tuned", "most_common"]
    assert "the same model tuned on the streams as text" in results.verdict
    assert [axes.get_title() or axes.get_title("left") for axes in results.plot_training().axes] == [
        "lens",
        "text_tuned",
    ]

    monkeypatch.setattr(extra, "find_spec", lambda name: None if name == "torch" else True)
    again = LensResults(lens_run(lens_text_tuned=True, lens_hours=10, replay=True))
    assert again.side_by_side.equals(results.side_by_side)


def test_a_study_with_no_daily_sensor_is_narrated_and_has_nothing_to_describe(lens_run):
    results = LensResults(lens_run(channels="slots", channel_sets={"slots": ["steps"]}))
    results.save()
    assert set(results.training["kind"]) <= {"narrative", "item"}
    assert results.descriptions.empty
    assert "severity alignment" in results.side_by_side.index
    assert "checked claim" not in results.verdict
    assert results.plot_case().png().startswith(b"\x89PNG")


@pytest.mark.parametrize("split", [[70, 0, 30], [90, 0, 10]])
def test_swapped_sensors_are_always_another_persons(lens_run, split):
    study, asked = study_of(lens_run(lens_split=split)), []
    study.run.ingest()
    answer = study.narrator.answer
    study.narrator.answer = lambda prompts: asked.append(prompts) or answer(prompts)
    narrating.narrate(study)
    owner = {id(stream): pair.participant for pair in study.pairs for stream in pair.prompt.streams}
    own, swapped, blind = ([{owner[id(s)] for s in prompt.streams} for prompt in prompts] for prompts in asked)
    assert all(len(theirs) == 1 and theirs != mine for mine, theirs in zip(own, swapped, strict=True))
    assert not any(blind)


@pytest.mark.parametrize("key", ["lens_rewriter", "lens_text_rival", "lens_chart_rival"])
def test_real_data_go_to_no_remote_rewriter_or_rival_unallowed(shapes_run, server, monkeypatch, key):
    monkeypatch.setattr("balmslab.study.context.is_remote", lambda address: address == server.url)
    judges = [server.backbone | {"model": f"openai/judge{number}"} for number in (1, 2)]
    run = shapes_run(judges=judges, **{key: server.backbone})
    run.cube.tree.attrs["simulated"] = 0
    with pytest.raises(UserError, match="allow_remote"):
        LensResults(run).narratives  # noqa: B018
    assert not server.calls


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lens_split": [70, 20, 20]}, "add up to 100"),
        ({"lens_steps": [10, 0]}, "`lens_steps`"),
        ({"lens_steps": 100}, "`lens_steps`"),
        ({"lens_text_tuned": True, "lens_lora_rank": 0}, "nothing to train"),
        ({"lens_pach": 8}, "Did you mean 'lens_patch'"),
        ({"variants": "paper_scale"}, "no paper_scale variant"),
        ({"sim_people": 1}, "at least two"),
        ({"limit": 1, "sim_people": 40}, "`limit` is 1"),
        ({}, r"needs torch, transformers, peft.*\[lens\]"),
    ],
)
def test_a_mistake_is_named_before_any_training(shapes_run, monkeypatch, keys, message):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=message):
        shapes_run(agents=["lens"], **keys).predict_agents()


def test_the_core_and_the_pairs_import_no_torch():
    code = "import sys, balmslab.cli, balmslab.report.lens; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_every_key_is_in_the_manual():
    manual = (ROOT / "docs" / "lens.md").read_text()
    assert not [key for key in LensKeys.model_fields if f"`{key}`" not in manual]


def test_the_published_scores_follow_from_the_recorded_answers_and_these_are_audited(tmp_path):
    pytest.importorskip("rouge_score")
    run = Run(ROOT / "params/lens_demo.yaml", out=tmp_path)
    assert run.params.record() == Run(ROOT / "params/lens_shapes.yaml").params.record()
    published = pd.read_csv(ROOT / "outputs/lens/shapes_scores.csv").select_dtypes("number")
    results = LensResults(run)
    pd.testing.assert_frame_equal(results.scores[published.columns], published, rtol=1e-4)
    described = pd.read_csv(ROOT / "outputs/lens/shapes_description_scores.csv", index_col="system")
    replayed = results.description_scores.set_index("system")
    pd.testing.assert_frame_equal(replayed, described, rtol=1e-4, check_dtype=False)

    audited = check_claims(run.cases, run.predict_agents(), 0).query("counted and verdict != 'unverifiable'")
    own = described.loc["lens"]
    assert [len(audited), (audited["verdict"] != "supported").sum()] == [own["n_claims"], own["n_false_claims"]]
    assert own["fault_rate_high"] < described.loc["most_common", "fault_rate_low"]
    assert own["peak"] > 0.85

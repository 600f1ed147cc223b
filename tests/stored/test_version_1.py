import shutil
from pathlib import Path

import pandas as pd
import pytest

import balmslab
from balmslab import support

V1 = Path(__file__).parent / "v1"
_UPGRADE = ("code", "versions")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(V1 / "run", tmp_path / "copy")


def test_the_cube_opens_with_the_hash_in_its_manifest():
    cube = balmslab.Cube.open(V1 / "run" / "cube.nc")
    assert cube.digest in (V1 / "run" / "manifest.json").read_text()
    assert cube.simulated


def test_the_journal_and_the_saved_program_replay_to_the_stored_answers(copy):
    balmslab.publish(balmslab.Run(copy / "params.yaml", out=copy, replay=True))
    before, after = (pd.read_parquet(f / "predictions.parquet").query("backbone != ''") for f in (V1 / "run", copy))
    pd.testing.assert_frame_equal(after[before.columns].reset_index(drop=True), before.reset_index(drop=True))
    assert "few_shot" in set(after["variant"])


def test_a_run_loads_as_it_was_stored():
    results = balmslab.load(V1 / "run")
    assert results.leaderboard["mae"].tolist() == pd.read_csv(V1 / "run" / "leaderboard.csv")["mae"].tolist()
    assert "The comparator is personal, with MAE 0.585 on 65 cases" in repr(results.verdicts)
    assert all(
        map(len, [results.audit.summary, results.probes, results.judgements, balmslab.show.cases(results).entries])
    )
    assert balmslab.plots.fault_rates(results).axes
    assert set(results.predictions["target"]) == set(results.subgroups["target"]) == {"stress"}
    assert len(results.comparisons)


def test_a_study_loads_and_replays(tmp_path):
    stored = balmslab.load(V1 / "support")
    assert "gave cold replies a merit of 0.88" in repr(stored.verdicts)
    copy = shutil.copytree(V1 / "support", tmp_path / "copy")
    again = support.publish(support.Study(copy / "params.yaml", out=copy, replay=True))
    pd.testing.assert_frame_equal(again.leaderboard, stored.leaderboard, check_dtype=False)
    assert support.plots.merits(stored).axes
    assert not [change for change in balmslab.compare(V1 / "support", copy).changes if change.kind not in _UPGRADE]


def test_a_new_run_in_its_folder_keeps_it_whole_and_differs_from_it_only_in_code(copy):
    balmslab.publish(balmslab.Run(copy / "params.yaml", out=copy, replay=True))
    (place,) = copy.glob("earlier/*")
    for file in (V1 / "run").rglob("[!.]*.*"):
        name = file.relative_to(V1 / "run")
        assert ((copy if name.name == "journal.jsonl" else place) / name).read_bytes() == file.read_bytes()
    assert not [change for change in balmslab.compare(place, copy).changes if change.kind not in _UPGRADE]


@pytest.mark.parametrize("kept", ["journal.jsonl", "stages"])
def test_a_run_that_never_ended_goes_on(copy, kept):
    for file in set(copy.iterdir()) - {copy / kept}:
        shutil.rmtree(file) if file.is_dir() else file.unlink()
    assert balmslab.Run(sim_people=3, sim_days=9, out=copy).ingest()

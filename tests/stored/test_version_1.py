import shutil
from pathlib import Path

import pandas as pd
import pytest

import balmslab

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(V1 / "run", tmp_path / "copy")


def test_the_cube_opens_with_the_hash_in_its_manifest():
    cube = balmslab.Cube.open(V1 / "run" / "cube.nc")
    assert cube.digest in (V1 / "run" / "manifest.json").read_text()
    assert cube.simulated


def test_the_journal_and_the_saved_program_replay_to_the_stored_leaderboard(copy):
    balmslab.publish(balmslab.Run(copy / "params.yaml", out=copy, replay=True))
    before, after = (pd.read_csv(folder / "leaderboard.csv").drop(columns="seconds") for folder in (V1 / "run", copy))
    pd.testing.assert_frame_equal(after, before)
    assert "few_shot" in set(after["variant"])

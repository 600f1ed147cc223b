"""The contract that every reader keeps."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import studies
from support.styles import STYLES, restyle

from balmslab import Results, Run
from balmslab.baselines import BASELINES, ON_REQUEST
from balmslab.cases.protocols import select
from balmslab.data.channels import CHANNELS
from balmslab.data.cube import Cube
from balmslab.data.readers import READERS, ingest
from balmslab.data.source import Source
from balmslab.errors import UserError

# Reader: a file of labels, and the target's column there.
LABELS = {
    "pmdata": ("p01/pmsys/wellness.csv", "stress"),
    "globem": ("INS-W_2/SurveyData/ema.csv", "phq4_anxiety_EMA"),
    "diversityone": ("Site_Ulan-Bator_MN/Diachronic-Interactions/timediaries.csv", "A7"),
    "ssaqs": ("1/daily_questions.csv", "stress"),
    "table": ("diary.csv", "stress"),
}
every_reader = pytest.mark.parametrize("name", READERS)
readers_of_files = pytest.mark.parametrize("name", LABELS)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Gives a reader's params for a small clean study, and the cube of it."""
    made = {}

    def study(name):
        if name not in made:
            params = getattr(studies, name)(tmp_path_factory.mktemp(name))
            made[name] = params, ingest(Source(**params))
        return made[name]

    return study


@pytest.fixture
def copy(clean, name, tmp_path):
    return shutil.copytree(clean(name)[0]["data"], tmp_path / "copy")


def read(params, data):
    return ingest(Source(**params | {"data": str(data)}))


@every_reader
def test_the_cube_has_sensors_and_a_target_and_survives_saving(clean, name, tmp_path):
    _, cube = clean(name)
    assert cube.reports[cube.default_target].count() > 0
    assert any(channel.source in ("wearable", "phone") for channel in cube.channels.values())
    assert not cube.channels.keys() & cube.scales.keys()
    cube.save(tmp_path / "cube.nc")
    assert Cube.open(tmp_path / "cube.nc").digest == cube.digest


@every_reader
def test_known_channels_have_the_vocabularys_units(clean, name):
    channels = clean(name)[1].channels
    known = channels.keys() & CHANNELS.keys()
    assert known
    assert {channel: channels[channel].units for channel in known} == {c: CHANNELS[c].units for c in known}


@every_reader
def test_sleep_says_when_it_was_known(clean, name):
    daily = clean(name)[1].daily
    for channel, values in daily.items():
        assert "known_at" in values.attrs or "sleep" not in channel
        if "known_at" in values.attrs:
            assert not np.isnat(daily[values.attrs["known_at"]].to_numpy()[values.notnull().to_numpy()]).any()


@readers_of_files
@pytest.mark.parametrize("style", STYLES)
def test_ordinary_files_give_the_same_cube_as_clean_ones(clean, name, copy, style):
    params, cube = clean(name)
    restyle(copy, style)
    assert read(params, copy).digest == cube.digest


@readers_of_files
def test_a_zip_gives_the_same_cube_as_its_folder(clean, name, copy):
    params, cube = clean(name)
    litter = copy / "__MACOSX" / LABELS[name][0]
    litter.parent.mkdir(parents=True)
    litter.write_bytes(b"\x00\x05")
    shutil.make_archive(copy.parent / "study", "zip", copy.parent, copy.name)
    zipped = read(params, copy.parent / "study")
    assert zipped.digest == cube.digest
    assert str(copy.parent) not in zipped.tree.attrs["notes"]


@readers_of_files
@pytest.mark.parametrize(("cell", "problem"), [("101", "off the scale"), ("high", "not a number")])
def test_a_bad_label_is_reported_with_file_row_and_column(clean, name, copy, cell, problem):
    file, column = LABELS[name]
    rows = pd.read_csv(copy / file, dtype=str)
    rows.loc[2, column] = cell
    rows.to_csv(copy / file, index=False)
    with pytest.raises(UserError, match=f"{file}, row 4, column {column}: '{cell}' is {problem}"):
        read(clean(name)[0], copy)


@readers_of_files
def test_a_mistyped_year_is_refused_with_its_row(clean, name, copy):
    path = copy / LABELS[name][0]
    header, first, rest = path.read_text(encoding="utf-8").split("\n", 2)
    first = first.replace("2021-", "2121-").replace("1615", "4615")
    path.write_text("\n".join([header, first, rest]), encoding="utf-8")
    with pytest.raises(UserError, match=r"row 2, .*year mistyped"):
        read(clean(name)[0], copy)


@pytest.mark.parametrize("name", sorted(READERS.keys() - {"simulated"}))
def test_the_wrong_path_is_named(clean, name, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    for path in ("absent", "empty", "cut.zip"):
        with pytest.raises(UserError, match=path):
            read(clean(name)[0], tmp_path / path)


def test_the_papers_protocol_waits_for_one_full_window(clean):
    """The studies last eight days: enough for DiversityOne's window of 7, and not for GLOBEM's of 14."""
    assert select(clean("diversityone")[1], "mood", "balms")["date"].tolist() == [studies.DATES[-1]]
    with pytest.raises(UserError, match="No report"):
        select(clean("globem")[1], "feel_anxious", "balms")


@pytest.mark.parametrize("name", [*LABELS, "insa"])
def test_each_runs_from_its_params_file_to_a_scored_agent(clean, name, server, tmp_path):
    keys = {"data": clean(name)[0]["data"], "protocol": "all", "agents": "health_llm", "backbones": server.backbone}
    run = Run(f"params/{name}.yaml", **keys, limit=2, out=tmp_path)
    run.ingest()
    run.predict_agents()
    board = Results(run).leaderboard
    assert set(board["system"]) == {*BASELINES, "health_llm"} - set(ON_REQUEST)
    assert board["mae"].notna().all()
    assert not board["n_failed"].any()


def test_naming_the_readers_imports_none_of_them():
    code = "import sys, balmslab.data.readers; print({'duckdb', 'pooch', 'python_calamine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

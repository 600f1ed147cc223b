"""``train_on``: fitted on one study, and scored on another."""

import shutil

import pytest
import yaml
from support.planted import planted

import balmslab
from balmslab import Results, Run, UserError


@pytest.fixture
def study(tmp_path):
    """Writes a study as a table with its params file, and gives the file."""

    def write(name, seed, change=lambda table: table, **keys):
        cube, reports = planted("same_day", seed, people=8, days=40)
        table = cube.daily.to_dataframe().reset_index().merge(reports[["participant", "date", "stress"]])
        change(table).to_csv(tmp_path / f"{name}.csv", index=False)
        known = {"dataset": "table", "data": str(tmp_path / f"{name}.csv"), "target": "stress", "scale": [1, 5]}
        (file := tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(known | {"out": str(tmp_path / name)} | keys))
        return file

    return write


def ridge(run):
    return Results(run).leaderboard.query("system == 'ridge' and variant == ''").iloc[0]


def upside_down(table):
    return table.assign(stress=6 - table["stress"])


def test_systems_learn_from_the_other_study_alone_and_again_when_it_changes(study):
    run = Run(study("here", 0), train_on=study("there", 1, lambda table: table.drop(columns="steps")))
    assert ridge(run)["verdict"] == "better"
    assert "steps" not in run.cases[0][0].channels
    study("there", 1, upside_down)
    assert ridge(run)["verdict"] == "worse"


def test_a_finished_transfer_loads_and_replays_without_either_study(study, tmp_path):
    first = balmslab.publish(Run(study("here", 0), train_on=study("there", 1), baselines="ridge"))
    assert "another study alone: 320 reports of stress by 8 people" in (tmp_path / "here" / "report.html").read_text()
    for file in [*tmp_path.glob("*.csv"), *tmp_path.glob("*.yaml")]:
        file.unlink()
    shutil.rmtree(tmp_path / "here" / "stages")
    assert balmslab.plots.transfer(balmslab.load(tmp_path / "here")).axes
    again = Results(Run(tmp_path / "here" / "params.yaml", out=tmp_path / "here", replay=True))
    assert again.leaderboard["mae"].equals(first.leaderboard["mae"])


def test_opposite_scales_are_refused_with_advice_that_settles_it(study):
    here = study("here", 0, scale={"min": 1, "max": 5, "better": "low"})
    opposite = {"min": 1, "max": 5, "better": "high"}
    with pytest.raises(UserError, match=r"scales differ.*`reverse: \[stress\]`"):
        Run(here, train_on=study("there", 1, upside_down, scale=opposite)).check()
    assert ridge(Run(here, train_on=study("there", 1, upside_down, scale=opposite, reverse=["stress"])))["lift"] > 0.1


@pytest.mark.parametrize(
    ("seed", "change", "keys", "message"),
    [
        (1, lambda table: table, {"scale": [0, 10]}, "scales differ: stress runs from 0 to 10"),
        (1, lambda table: table[["participant", "date", "stress"]].assign(floors=3), {}, "none of the channels"),
        (0, lambda table: table.assign(participant="x" + table["participant"]), {}, "sim0 is in both studies"),
        (1, lambda table: table, {"train_on": "other.yaml"}, "of its own"),
    ],
)
def test_studies_that_do_not_go_together_are_refused(study, seed, change, keys, message):
    with pytest.raises(UserError, match=message):
        Run(study("here", 0), train_on=study("there", seed, change, **keys)).check()


def test_real_training_data_stay_on_the_machine_though_the_scored_ones_are_simulated(study, tmp_path):
    run = Run(train_on=study("there", 1), agents="grounded", backbones="openai/gpt-4o", out=tmp_path / "run")
    with pytest.raises(UserError, match="allow_remote"):
        run.check()

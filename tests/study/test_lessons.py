"""What notebooks 01 to 05 teach. Every run executes them, so no design of a study may stop a lesson."""

import ast

import numpy as np
import pandas as pd
import pytest
import yaml
from support.notebooks import code_cells, run_cells

import balmslab
from balmslab import api
from balmslab.study.params import PIPELINE


def execute(folder, name, edited=""):
    cells = [
        f"{c.source}\n{edited}" if "parameters" in c.metadata.get("tags", []) else c.source for c in code_cells(name)
    ]
    return run_cells(folder, cells)[0]


@pytest.mark.parametrize("name", PIPELINE)
def test_no_lessons_variable_would_be_taken_for_a_params_key(name):
    cells = (cell.source for cell in code_cells(name) if "parameters" not in cell.metadata.get("tags", []))
    nodes = (node for source in cells for node in ast.walk(ast.parse(source)))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    assert "run" in bound
    assert not bound & api.Params.model_fields.keys()


def test_a_shuffled_split_flatters_both_models(tmp_path):
    errors = execute(tmp_path, "02_baselines", "baselines = []")["errors"]
    assert list(errors) == ["ARIMA", "ridge"]
    assert all(each["shuffled"] < each["fair"] for each in errors.values())


@pytest.mark.parametrize(
    ("people", "days", "labels", "keys"),
    [
        pytest.param(1, 2, [3], {}, id="one person who gave one answer twice"),
        pytest.param(6, 25, [0, 0, 0, 1], {"scale": [0, 1], "horizon": 2}, id="a forecast of a rare event"),
        pytest.param(
            5, 25, [1, 2, 5], {"agents": ["health_llm"], "cot": [False, True]}, id="an agent that cites nothing"
        ),
    ],
)
def test_the_lessons_take_any_study(tmp_path, server, people, days, labels, keys):
    rng = np.random.default_rng(0)
    rows = [
        (
            f"p${person}^$",
            f"{day:%Y-%m-%d} {hour}:00",
            rng.choice(labels),
            rng.integers(900, 9000) if person < 3 else None,
        )
        for person in range(people)
        for day in pd.date_range("2024-03-01", periods=days)
        for hour in ([20] if people == 1 else [10, 20])
    ]
    pd.DataFrame(rows, columns=["participant", "time", "label", "steps"]).to_csv(tmp_path / "diary.csv", index=False)
    study = {"dataset": "table", "data": "diary.csv", "target": "label", "scale": [1, 5], "baselines": [], "limit": 3}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(study | {"backbones": [server.backbone]} | keys))
    for name in PIPELINE:
        variables = execute(tmp_path, name, "params = 'mine.yaml'")
    assert variables["results"].leaderboard["n"].max() == len(rows)


@pytest.mark.parametrize("labels", [[3, 3, 3, 3, 3, 4, 3, 4, 4] + [5] * 17, [1, 5] * 13, [1] * 25 + [2]])
def test_the_lessons_take_a_series_that_is_not_stationary_and_a_cube_with_no_daily_channel(tmp_path, labels):
    days = pd.DataFrame({"participant": "a", "date": pd.date_range("2024-03-01", periods=len(labels))})
    slots = days.merge(pd.DataFrame({"slot": range(4), "steps": [10.0, 900, 700, 50]}), how="cross")
    scales = {"stress": balmslab.Scale(min=1, max=5)}
    cube = balmslab.build_cube("mine", daily=days, intraday=slots, reports=days.assign(stress=labels), scales=scales)
    cube.save(tmp_path / "cube.nc")
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"dataset": "cube", "data": "cube.nc", "baselines": []}))
    for name in PIPELINE[:2]:
        variables = execute(tmp_path, name, "params = 'mine.yaml'")
    assert variables["results"].leaderboard["n"].tolist() == [26]

"""How the notebooks get their params, and keep to them."""

import json
import signal
import time

import pandas as pd
import psutil
import pytest
import yaml
from jupyter_client.manager import start_new_kernel
from support.notebooks import NOTEBOOKS, begin, code_cells, passed, run_cells
from support.tables import diary

import balmslab
from balmslab import UserError

SMALL = {"sim_people": 5, "sim_days": 12, "lookback": 7, "baselines": ["mean"], "out": "run"}
MINE = 'params = "mine.yaml"\n'


@pytest.fixture(autouse=True)
def params_file(tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(SMALL))


def lookbacks(tmp_path):
    return set(pd.read_csv(tmp_path / "run" / "leaderboard.csv")["lookback"])


@pytest.mark.parametrize("name", sorted(file.stem for file in NOTEBOOKS.glob("*.ipynb")))
def test_a_parameters_cell_is_a_few_lines(name):
    cells = [cell.source for cell in code_cells(name) if "parameters" in cell.metadata.get("tags", [])]
    assert all(len(cell.splitlines()) <= 8 for cell in cells)


def test_the_report_goes_on_with_what_earlier_notebooks_set(tmp_path):
    for name in ("01_ingest", "03_agents"):
        begin(tmp_path, name, MINE + "lookback = 3")
    _, printed = begin(tmp_path, "05_report", MINE)
    assert lookbacks(tmp_path) == {3}
    assert "lookback = [3]" in printed


def test_a_key_is_taken_back_in_its_own_notebook_or_by_starting_afresh(tmp_path):
    def baselines(name, edited=""):
        return begin(tmp_path, name, MINE + edited)[0]["run"].params.baselines

    assert baselines("02_baselines", "baselines = 'median'") == baselines("03_agents") == ["median"]
    assert baselines("02_baselines") == baselines("03_agents") == ["mean"]
    baselines("02_baselines", "baselines = 'median'")
    assert baselines("01_ingest") == baselines("03_agents") == ["mean"]


def test_settings_that_contradict_an_earlier_notebooks_are_refused_until_its_work_is_published(tmp_path):
    begin(tmp_path, "01_ingest", after=passed(**SMALL | {"lookback": 3}))
    with pytest.raises(UserError, match=r"settings differ: `lookback` is \[7\] here, and was \[3\] in notebook 01"):
        begin(tmp_path, "05_report", after=passed(**SMALL))
    begin(tmp_path, "05_report", after=passed(**SMALL | {"lookback": 3, "limit": 2}))
    begin(tmp_path, "05_report", after=passed(**SMALL))
    assert lookbacks(tmp_path) == {7}


def test_a_notebook_left_on_the_example_says_that_the_first_was_not(tmp_path):
    begin(tmp_path, "01_ingest", MINE + "out = 'outputs/mine'")
    _, printed = begin(tmp_path, "02_baselines", "sim_people, sim_days, agents, inputs = 3, 9, [], 'sensors'")
    assert "the one before it wrote to outputs/mine" in printed


@pytest.mark.parametrize("cell", ["# Parameters\n# are in the cell above", "# Parameters\nlookback = 4"])
def test_a_cell_that_begins_as_papermills_does_leaves_the_data_alone(tmp_path, cell):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(diary(tmp_path / "diary.csv")))
    assert begin(tmp_path, "01_ingest", MINE, after=[cell])[0]["cube"].dataset == "table"


def test_so_does_one_with_the_users_own_variables_before_the_run_is_made_again(tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(diary(tmp_path / "diary.csv")))
    watch, _, start, *_ = (cell.source for cell in code_cells("01_ingest"))
    variables, _ = run_cells(tmp_path, [watch, MINE, start, "# Parameters\nalpha = 0.05", start])
    assert variables["cube"].dataset == "table"


@pytest.mark.parametrize(
    ("edited", "keys", "lookback", "agents"),
    [
        ("", {}, 7, 1),
        ("lookback = 3", {}, 3, 1),
        ("", {"seed": 1}, 14, 0),
        ("", {"params": "params/demo.yaml", "lookback": 3}, 3, 2),
        ("dataset = 'simulated'", {}, 14, 0),
        (MINE, {"seed": 1}, 7, 0),
    ],
)
def test_only_the_example_gives_way_to_passed_keys(tmp_path, edited, keys, lookback, agents):
    params = begin(tmp_path, "01_ingest", edited, passed(**keys) if keys else [])[0]["run"].params
    assert (params.lookback, len(params.agents)) == ([lookback], agents)


@pytest.mark.parametrize(
    ("name", "edited", "keys", "message"),
    [
        ("03_agents", "lookbak = 3", {}, "Did you mean 'lookback'"),
        ("03_agents", "", {"windw": 14}, "Unknown params key 'windw'"),
        ("support", "", {"judjes": []}, "Did you mean 'judges'"),
        ("agreement", "", {"exclde": "a=b"}, "Did you mean 'exclude'"),
        ("compare", "", {"aa": "folder"}, "Did you mean 'a'"),
    ],
)
def test_a_misspelt_key_is_refused(tmp_path, name, edited, keys, message):
    with pytest.raises(UserError, match=message):
        begin(tmp_path, name, edited, passed(**keys))
    assert not (tmp_path / "outputs").exists()


def test_the_table_tutorial_reads_the_users_file_and_leaves_it_alone(tmp_path):
    diary(file := tmp_path / "diary.csv")
    before = file.read_bytes()
    lines = (cell.source.splitlines() for cell in code_cells("own_table"))
    own = f"from pathlib import Path; file = Path({str(file)!r})"
    cells = ["\n".join(own if line.startswith("file = ") else line for line in cell) for cell in lines]
    run_cells(tmp_path, cells)
    assert file.read_bytes() == before
    assert set(balmslab.load(tmp_path / "outputs/own_table/run").predictions["participant"]) == {
        "p1",
        "p2",
        "p3",
        "p4",
        "p5",
    }


def test_interrupting_the_kernel_ends_an_embedded_models_call_and_its_server(tmp_path):
    backbone = {"model": "embedded/HuggingFaceTB/SmolLM2-135M-Instruct", "max_chars": 1999, "max_tokens": 4000}
    keys = SMALL | {"sim_days": 130, "lookback": 120, "agents": "health_llm", "backbones": backbone, "cot": True}
    manager, client = start_new_kernel(cwd=tmp_path)
    try:
        client.execute(f"import balmslab; balmslab.Run(**{keys}).predict_agents()")
        kernel, deadline = psutil.Process(manager.provisioner.pid), time.monotonic() + 600
        while not (busy := [child for child in kernel.children(recursive=True) if _is_answering(child)]):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        manager.signal_kernel(signal.SIGINT)
        assert client.get_shell_msg(timeout=45)["content"]["ename"] == "KeyboardInterrupt"
        assert not psutil.wait_procs(busy, timeout=30)[1]
        journal = tmp_path / "run" / "journal.jsonl"
        lines = journal.read_text().splitlines() if journal.exists() else []
        assert not [line for line in lines if json.loads(line)["result"]["error"]]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def _is_answering(process):
    try:
        connected = any(each.status == psutil.CONN_ESTABLISHED for each in process.net_connections())
        return connected and "llama" in " ".join(process.cmdline()) and process.cpu_percent(0.5) > 20
    except psutil.Error:
        return False


def test_a_notebook_says_that_the_first_wrote_to_another_folder(tmp_path):
    begin(tmp_path, "01_ingest", MINE + "out, lookback = 'outputs/short', 3")
    assert "the one before it wrote to outputs/short" in begin(tmp_path, "02_baselines", MINE)[1]

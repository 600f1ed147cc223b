from pathlib import Path

import pytest

from balmslab import Run, UserError
from balmslab.api import Params
from balmslab.study import workspace
from balmslab.study.context import check_backbones, check_remote
from balmslab.study.params import parse_yaml

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("file", sorted((ROOT / "params").glob("*.yaml")), ids=lambda file: file.name)
def test_every_shipped_params_file_is_valid_and_has_its_own_folder(file):
    assert Run(file).params.out == f"outputs/{file.stem}"


def test_every_key_is_in_the_docs():
    manual = "".join(file.read_text() for file in (ROOT / "docs").glob("*.md"))
    assert not [key for key in Params.model_fields if f"`{key}`" not in manual]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lookbak": 7}, "Unknown params key 'lookbak'. Did you mean 'lookback'?"),
        ({"data": "study.csv"}, "`dataset` is simulated"),
        ({"agents": "grounded", "variants": "paper_scale"}, "no paper_scale variant"),
        ({"lookback": 0}, "`lookback` cannot be 0"),
        ({"lookback": []}, "`lookback`"),
        ({"limit": True}, "`limit` cannot be True"),
        ({"cutoff": "noon"}, "'report_time' or 'end_of_day'"),
        ({"data": 7}, "put it in quotes"),
        ({"agents": "healthllm"}, "Did you mean 'health_llm'?"),
        ({"dataset": "PMData"}, "Did you mean 'pmdata'?"),
        ({"scale": [5, 1]}, "max must be above min"),
        ({"backbones": "gpt-4o"}, "openai/NAME"),
        ({"backbones": {"model": "openai/x", "api_bas": "y"}}, "Did you mean 'api_base'?"),
        ({"backbones": {"model": "openai/x", "api_base": "localhost:8000"}}, "such as http://localhost:8000/v1"),
        ({"agents": "rag", "backbones": []}, "at least one entry"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(keys, message):
    with pytest.raises(UserError) as error:
        Run(**keys)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("entry", [{"api_key": "hunter2"}, {"api_base": "http://me:hunter2@localhost/v1"}])
def test_a_secret_in_params_is_refused_and_not_repeated(entry):
    with pytest.raises(UserError) as error:
        Run(backbones={"model": "openai/x", **entry})
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "No such file"), ("a: [1", "not valid YAML"), ("- 1", "key: value"), ("seed: 1\nseed: 2", "given twice")],
)
def test_a_bad_params_file_is_named(tmp_path, text, message):
    if text:
        (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(UserError, match=rf"p\.yaml.*{message}"):
        Run(tmp_path / "p.yaml")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_params_file_saved_on_windows_is_read(tmp_path, encoding, newline):
    (tmp_path / "p.yaml").write_text("seed: 3\nlimit: 4\n", encoding=encoding, newline=newline)
    assert Run(tmp_path / "p.yaml").params.seed == 3


def test_what_papermill_passes_as_text_is_read_as_meant():
    params = Run(cot="false", allow_remote="false", lookback="[7, 14, 7]").params
    assert (params.cot, params.allow_remote, params.lookback) == ([False], False, [7, 14])


def test_paths_are_taken_from_the_workspace_wherever_in_it_one_stands(tmp_path, monkeypatch):
    workspace.init(tmp_path)
    (tmp_path / "params" / "quickstart.yaml").write_text("seed: 9")
    assert workspace.init(tmp_path)[0] == 0
    monkeypatch.chdir(tmp_path / "notebooks")
    run = Run("params/quickstart.yaml")
    assert (run.params.seed, run.folder.path) == (9, tmp_path / "outputs" / "quickstart")


@pytest.mark.parametrize(
    ("address", "remote"),
    [
        ("tcp://127.0.0.1:8786", False),
        ("tls://head-node:8786", True),
        ("http://localhost:8000/v1", False),
        ("http://127.0.0.2/v1", False),
        ("http://[::1]:80", False),
        ("https://api.example.org/v1", True),
        ("http://192.0.2.1:8000/v1", True),
        ("http://localhost.example.org/v1", True),
        ("http://127.0.0.1.example.org/v1", True),
        ("http://localhost@example.org/v1", True),
    ],
)
def test_real_data_stay_on_the_machine_unless_allowed(address, remote):
    check_remote([address], simulated=True, allow_remote=False)
    check_remote([address], simulated=False, allow_remote=True)
    if remote:
        with pytest.raises(UserError, match="allow_remote"):
            check_remote([address], simulated=False, allow_remote=False)
    else:
        check_remote([address], simulated=False, allow_remote=False)


def test_every_endpoint_of_a_backbone_is_guarded():
    params = Params(backbones={"model": "openai/m", "api_base": ["http://localhost/v1", "http://192.0.2.1/v1"]})
    with pytest.raises(UserError, match=r"192\.0\.2\.1.*allow_remote"):
        check_backbones(params, params.backbones, simulated=False)


@pytest.mark.parametrize("address", ["localhost", "http://localhost:8787", "tcp://host:port", "tcp://a:b@host:1", 8786])
def test_a_scheduler_is_a_host_and_a_port(address):
    assert Params.checked({"scheduler": "localhost:8786"}).scheduler == "tcp://localhost:8786"
    with pytest.raises(UserError, match="`scheduler`"):
        Params.checked({"scheduler": address})


def test_what_yaml_makes_of_ordinary_spellings_is_understood():
    text = "{token_budget: 1e6, sensors: steps, scale: {min: 0, max: 1, step: 1/3, low: no, high: yes}}"
    params = Params.checked(parse_yaml(text, "the test"))
    assert (params.token_budget, params.sensors, params.scale.size, params.scale.low) == (10**6, ["steps"], 4, "no")


@pytest.mark.parametrize("text", ["", "# dataset: table\n"])
def test_an_empty_params_file_is_refused(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(UserError, match="is empty"):
        Run(tmp_path / "params.yaml")

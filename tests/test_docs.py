"""Every Python example in the docs runs, in a workspace that has the files it names."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import dspy
import pytest
import yaml
from distributed import LocalCluster
from support.command import balmslab as command_line

import balmslab

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: examples
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (examples := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
}
SMALL = {"sim_people": 5, "sim_days": 12, "lookback": 3, "baselines": []}


class OneMachine(LocalCluster):
    """Stands in for Slurm, with one worker on loopback."""

    def __init__(self, **_):
        super().__init__(n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None)

    def scale(self, n=None, jobs=None):
        return super().scale(1 if jobs else n)


@pytest.fixture
def workspace(tmp_path, monkeypatch, server):
    assert command_line(tmp_path, "init", ".").returncode == 0
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setitem(sys.modules, "dask_jobqueue", SimpleNamespace(SLURMCluster=OneMachine))
    for name in "ab":
        shutil.copytree(ROOT / "tests" / "stored" / "v1" / "run", tmp_path / "outputs" / name)
    ratings = [
        f"{item},{system},{rater},{1 + (item + len(system) + len(rater)) % 5}"
        for item in range(6)
        for system in ("gpt4o", "qwen", "mistral")
        for rater in ("experts", "gpt-4o")
    ]
    Path("ratings.csv").write_text("\n".join(["item,system,rater,safety", *ratings]))
    Path("params/balms.yaml").write_text(yaml.safe_dump(SMALL | {"notebooks": ["02_baselines"]}))
    judged = {"agents": ["health_llm"], "cot": True, "backbones": [server.backbone], "judges": [server.backbone]}
    Path("params/ours.yaml").write_text(yaml.safe_dump(SMALL | judged | {"limit": 3}))
    balmslab.Run("params/ours.yaml").predict_agents()


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_pages_examples_run(page, workspace):
    variables = {"balmslab": balmslab, "model": dspy.utils.DummyLM([{"claims": []}] * 9), "__name__": page}
    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), variables)


def test_the_examples_are_found():
    assert {"python.md", "claims.md", "cluster.md"} <= EXAMPLES.keys()


def test_the_examples_in_docstrings_give_what_they_show(workspace):
    from balmslab import agreement, support

    public = [getattr(module, name) for module in (balmslab, support, agreement) for name in module.__all__]
    finder, runner = doctest.DocTestFinder(), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for each in filter(callable, public):
        for example in finder.find(each, each.__name__, globs={"balmslab": balmslab}):
            runner.run(example)
    assert runner.failures == 0
    assert runner.tries > 30


@pytest.mark.parametrize("name", [name for name in balmslab.__all__ if callable(getattr(balmslab, name))])
def test_a_public_name_has_an_example(name):
    assert ">>>" in getattr(balmslab, name).__doc__

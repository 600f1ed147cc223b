"""Records params/recorded.jsonl and demo.jsonl, which the notebooks replay. Only new prompts go to the model.

python tests/record_demo.py
"""

import shutil
import tempfile
from pathlib import Path

import nbformat

import balmslab

ROOT = Path(__file__).parents[1]


def record_pipeline(folder):
    run = balmslab.Run(ROOT / "params" / "recorded.yaml", out=folder, replay=False)
    run.predict_agents()
    run.audit()
    shutil.copyfile(run.folder.journal, ROOT / "params" / "recorded.jsonl")


def record_tutorials(folder):
    def demo(**keys):
        return balmslab.Run(ROOT / "params" / "demo.yaml", out=folder, replay=False, **keys)

    program = Path(folder, "few_shot.json")
    balmslab.optimise(demo()).save(program)
    compiled = demo(programs=program)
    compiled.predict_agents()
    compiled.audit()

    tutorial = nbformat.read(ROOT / "notebooks" / "own_agent.ipynb", as_version=4)
    exec(next(cell.source for cell in tutorial.cells if cell.cell_type == "code"), globals())
    demo(agents="__main__:Changes").predict_agents()
    shutil.copyfile(compiled.folder.journal, ROOT / "params" / "demo.jsonl")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record_pipeline(Path(scratch, "pipeline"))
        record_tutorials(Path(scratch, "tutorials"))

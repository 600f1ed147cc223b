"""How the pipeline's notebooks, each in a kernel of its own, keep to one set of params."""

import json
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter

from balmslab.errors import UserError, unknown
from balmslab.files import write_text
from balmslab.study import notebook, workspace
from balmslab.study.folder import Folder
from balmslab.study.stage import STEPS

_FILE = "notebooks.json"


class Settings(BaseModel):
    """What one notebook ran with.

    Attributes:
        file: Its params file.
        overrides: The keys that it set on top of that.
        used: The value of each key that its stages read.
        last_published: When the folder's finished run was, at the time.
    """

    file: str | None
    overrides: dict[str, Any]
    used: dict[str, Any]
    last_published: int


_BY_STEP = TypeAdapter(dict[str, Settings])


def take_over(kind: Any, file: str | None, keys: dict[str, Any], step: str) -> Any:
    """The experiment of the notebook for ``step``, which goes on from those before it. The first starts afresh."""
    if step not in STEPS:
        raise unknown("step", step, STEPS)
    run, name = kind(file, **keys), file and workspace.shown(workspace.find(file).absolute())
    steps = {} if step == STEPS[0] else _read(run.folder)
    earlier = {each: steps[each] for each in STEPS[: STEPS.index(step)] if each in steps}
    overrides = {k: v for own in earlier.values() if name and own.file == name for k, v in own.overrides.items()}
    if inherited := {key: value for key, value in overrides.items() if key not in keys}:
        run = kind(file, **inherited, **keys)
        print(f"As in an earlier notebook: {', '.join(f'{k} = {json.dumps(v)}' for k, v in inherited.items())}.")
    _refuse_conflicts(run, earlier)
    if name and step != STEPS[0] and "out" not in keys:
        _mention_another_study(run.folder, name)

    read = {*run.data_keys, *(key for stage in run.stages() if stage.step == step for key in stage.keys)}
    steps[step] = Settings(
        file=name,
        overrides=run.params.record(keys),
        used=run.params.record(read),
        last_published=run.folder.last_published,
    )
    with run.locked():
        write_text(run.folder.stages / _FILE, _BY_STEP.dump_json(steps).decode())
    return run


def forget(folder: Folder) -> None:
    (folder.stages / _FILE).unlink(missing_ok=True)


def _refuse_conflicts(run: Any, earlier: dict[str, Settings]) -> None:
    """Once the earlier notebooks' work is published, other settings are simply another experiment."""
    values = run.params.record()
    for step, settings in earlier.items():
        for key, then in settings.used.items() if settings.last_published == run.folder.last_published else ():
            if values.get(key) != then:
                raise UserError(
                    f"The settings differ: `{key}` is {json.dumps(values.get(key))} here, and was {json.dumps(then)} "
                    f"in notebook 0{STEPS.index(step) + 1}. Set it alike, or run that notebook again with this value."
                )


def _mention_another_study(own: Folder, name: str) -> None:
    """A notebook is seldom meant to stay on its example, or its usual folder, once the first was pointed elsewhere."""
    begun = sorted(workspace.root().glob(f"outputs/*/stages/{_FILE}"), key=lambda file: file.stat().st_mtime_ns)
    if begun and (latest := Folder(begun[-1].parents[1])) != own:
        settings = _read(latest).get(STEPS[0])
        unpublished = settings and settings.last_published == latest.last_published
        if settings and unpublished and (settings.file == name or notebook.is_example(name)):
            print(
                f"The settings differ: this notebook writes to {workspace.shown(own.path)}, and the one before it "
                f"wrote to {workspace.shown(latest.path)}. To go on from there, name the same params and `out` here."
            )


def _read(folder: Folder) -> dict[str, Settings]:
    with suppress(OSError, ValueError):
        return _BY_STEP.validate_json((folder.stages / _FILE).read_bytes())
    return {}

"""The grid that params span: one cell for each system in each setting."""

import copy
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, get_args

from balmslab import plugins
from balmslab.agents import AGENTS
from balmslab.agents.programs import Program
from balmslab.agents.variants import SENSOR_CONTROLS, Variant, variants_of
from balmslab.backbones.spec import Backbone
from balmslab.baselines import BASELINES, comparator
from balmslab.benchmark.params import BenchmarkParams
from balmslab.cases.setting import Cutoff, Setting
from balmslab.cases.system import System
from balmslab.data.cube import Cube
from balmslab.errors import UserError
from balmslab.study import workspace

SETTING = ["target", "inputs", "cutoff", "lookback", "channels", "horizon"]
CELL = ["system", "backbone", "cot", *SETTING, "variant", "replicate"]
NO_SENSORS = "no_sensors"
NO_MODEL = "no_model"
UNBLENDED = "unblended"
CONTROLS = (NO_SENSORS, NO_MODEL, *SENSOR_CONTROLS)  # variants that are shown, and not ranked


@dataclass(frozen=True)
class Cell:
    system: str
    setting: Setting
    backbone: str = ""
    cot: bool = False
    variant: str = ""
    replicate: int = 0

    def columns(self) -> dict[str, Any]:
        values = vars(self) | vars(self.setting) | {"system": plugins.label(self.system)}
        return {name: values[name] for name in CELL}


def settings(params: BenchmarkParams, cube: Cube) -> list[Setting]:
    timed = params.protocol != "balms" and bool(cube.reports["time"].notnull().any())
    cutoffs: list[Cutoff] = params.cutoff or ["report_time" if timed else "end_of_day"]
    spanned = product(params.inputs, cutoffs, params.lookback, params.channels, params.horizon)
    return [Setting(*values) for values in spanned]


def new_baseline(name: str) -> System:
    """Each fold has a system of its own, so that nothing which one learns reaches the next, or the user's instance."""
    found = plugins.load("baseline", name, BASELINES)
    if issubclass(found if isinstance(found, type) else type(found), System):
        return found() if isinstance(found, type) else copy.deepcopy(found)
    if not all(hasattr(found, method) for method in ("get_params", "fit", "predict")):
        kinds = "a subclass of balmslab.System or a scikit-learn estimator, or an instance of either"
        raise UserError(f"The baseline {plugins.label(name)!r} must be {kinds}.")
    from balmslab.baselines.estimators import Estimator

    try:
        return Estimator(found() if isinstance(found, type) else found)
    except TypeError as error:
        raise UserError(f"Pass an instance of {plugins.label(name)}, which needs arguments: {error}.") from error


def baselines_of_agents(params: BenchmarkParams) -> list[str]:
    """Those that an agent builds on, as its attribute ``baselines`` says. They are always shown beside it."""
    agents = (plugins.load("agent", name, AGENTS) for name in params.prompted)
    return list(dict.fromkeys(name for agent in agents for name in getattr(agent, "baselines", ())))


def baseline_cells(named: list[str], needed: list[str], setting: Setting) -> list[Cell]:
    """The baselines asked for that the track allows, the comparators, and the controls of those that read sensors."""
    asked = [name for name in named if setting.history or not new_baseline(name).needs_history]
    against = comparator("", setting.history)
    plain = dict.fromkeys([*asked, *needed, against, comparator(against, setting.history)])
    controls = [Cell(name, setting, variant=NO_SENSORS) for name in plain if new_baseline(name).reads_sensors]
    return [Cell(name, setting) for name in plain] + controls


def agent_cells(params: BenchmarkParams, setting: Setting, backbone: Backbone) -> list[Cell]:
    """A compiled program is a variant named after its file.

    An agent that can ``drop_model`` has that as a control, and one that can ``unblend`` has that beside its plain row.
    """
    label, replicates = backbone.label(params.backbones), range(params.replicates)
    agents = {name: plugins.load("agent", name, AGENTS) for name in params.prompted}
    cells = [
        Cell(name, setting, label, cot, "" if variant == "plain" else variant, replicate)
        for name, agent in agents.items()
        for cot, variant, replicate in product(_cot_of(agent, params), variants_of(name, params.variants), replicates)
    ]
    blended = (cell for cell in cells if not cell.variant and hasattr(agents[cell.system], "unblend"))
    cells += [replace(cell, variant=UNBLENDED) for cell in blended]
    for (name, program), replicate in product(programs(params).items(), replicates):
        cells.append(Cell(agent_of(program, params), setting, label, program.cot, name, replicate))
    if backbone == params.backbones[0]:
        cells += [Cell(name, setting, variant=NO_MODEL) for name in agents if hasattr(agents[name], "drop_model")]
    return cells


def _cot_of(agent: Any, params: BenchmarkParams) -> list[bool]:
    """An instance has been built already, with chain of thought or without."""
    if isinstance(agent, type) or not hasattr(agent, "predictors"):
        return params.cot
    return [any("reasoning" in step.signature.output_fields for step in agent.predictors())]


def agent_of(program: Program, params: BenchmarkParams) -> str:
    """The name of a program's agent, which carries the agent itself if that was passed from Python."""
    return next((name for name in params.agents if name == program.agent), program.agent)


def programs(params: BenchmarkParams) -> dict[str, Program]:
    """The saved programs that params name, by the stem of their file."""
    found = {Path(file).stem: Program.open(workspace.locate(file, params)) for file in params.programs}
    if len(found) < len(params.programs) or found.keys() & {*get_args(Variant), NO_MODEL, NO_SENSORS, UNBLENDED}:
        raise UserError("Each of `programs` is listed under its file's name, which must be its own and no variant's.")
    return found

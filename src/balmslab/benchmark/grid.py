"""The grid that params span: one cell for each system in each setting."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, get_args

from balmslab import plugins
from balmslab.agents import AGENTS
from balmslab.agents.programs import Program
from balmslab.agents.variants import SENSOR_CONTROLS, Variant
from balmslab.backbones.spec import Backbone
from balmslab.baselines import BASELINES, SENSOR_MODELS, comparator
from balmslab.benchmark.params import BenchmarkParams
from balmslab.cases.setting import Cutoff, Setting
from balmslab.cases.system import System
from balmslab.data.cube import Cube
from balmslab.errors import UserError
from balmslab.study import workspace

SETTING = ["inputs", "cutoff", "lookback", "channels"]
CELL = ["system", "backbone", "cot", *SETTING, "variant", "replicate"]
NO_SENSORS = "no_sensors"
NO_MODEL = "no_model"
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
    return [Setting(*values) for values in product(params.inputs, cutoffs, params.lookback, params.channels)]


def baseline(name: str) -> Any:
    """A baseline's class, or the instance that was passed."""
    found = plugins.load("baseline", name, BASELINES)
    if not issubclass(found if isinstance(found, type) else type(found), System):
        raise UserError(f"The baseline {plugins.label(name)!r} must be a subclass of balmslab.System, or an instance.")
    return found


def baselines_of_agents(params: BenchmarkParams) -> list[str]:
    """Those that an agent builds on, as its attribute ``baselines`` says. They are always shown beside it."""
    agents = (plugins.load("agent", name, AGENTS) for name in params.prompted)
    return list(dict.fromkeys(name for agent in agents for name in getattr(agent, "baselines", ())))


def baseline_cells(named: list[str], needed: list[str], setting: Setting) -> list[Cell]:
    """The baselines asked for that the track allows, the controls of those that read sensors, and the comparators."""
    asked = [name for name in named if setting.history or not baseline(name).needs_history]
    against = comparator("", setting.history)
    plain = dict.fromkeys([*asked, *needed, against, comparator(against, setting.history)])
    controls = [Cell(name, setting, variant=NO_SENSORS) for name in asked if name in SENSOR_MODELS]
    return [Cell(name, setting) for name in plain] + controls


def agent_cells(params: BenchmarkParams, setting: Setting, backbone: Backbone) -> list[Cell]:
    """A compiled program is a variant named after its file. An agent that can ``drop_model`` has that as a control."""
    label, replicates = backbone.label(params.backbones), range(params.replicates)
    agents = {name: plugins.load("agent", name, AGENTS) for name in params.prompted}
    cells = [
        Cell(name, setting, label, cot, "" if variant == "plain" else variant, replicate)
        for name, agent in agents.items()
        for cot, variant, replicate in product(_cot_of(agent, params), params.variants, replicates)
    ]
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
    if len(found) < len(params.programs) or found.keys() & {*get_args(Variant), NO_MODEL, NO_SENSORS}:
        raise UserError("Each of `programs` is listed under its file's name, which must be its own and no variant's.")
    return found

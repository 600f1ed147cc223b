"""The keys of the benchmark, grouped by the stages that read them. docs/params.md explains each."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from balmslab import plugins
from balmslab.agents import AGENTS
from balmslab.agents.variants import Variant
from balmslab.backbones.spec import Backbone
from balmslab.baselines import BASELINES, ON_REQUEST
from balmslab.cases.protocols import Protocol, Split
from balmslab.cases.setting import Cutoff
from balmslab.data.readers import READERS
from balmslab.data.source import SeveralTargets, Source
from balmslab.errors import UserError, unknown
from balmslab.study.params import GRID, MANY, NUMBER, Count, Params, Plugin, Plugins, parse_yaml

DEFAULT_BACKBONE = "embedded/ibm-granite/granite-3.3-2b-instruct"
_Track = Annotated[str, AfterValidator(lambda track: "+".join(part.strip() for part in track.split("+")))]


class CaseKeys(BaseModel):
    protocol: Protocol = "all"
    split: Split = "all"
    cutoff: Annotated[list[Cutoff], *MANY] = []
    lookback: Annotated[list[Annotated[Count, Field(le=3650)]], *GRID] = [14]
    channels: Annotated[list[str], *GRID] = ["all"]
    channel_sets: dict[str, list[str]] = {}
    inputs: Annotated[list[_Track], *GRID] = ["sensors"]
    horizon: Annotated[list[Annotated[int, NUMBER, Field(ge=0, le=365)]], *GRID] = [0]
    train_on: str | None = None


class AgentOptions(BaseModel):
    """An agent's constructor is given those that it asks for."""

    max_steps: Count = 10
    calibration_cases: int = Field(default=64, ge=0)


class AgentKeys(AgentOptions):
    agents: Plugins = []
    cot: Annotated[list[bool], *GRID] = [False]
    variants: Annotated[list[Variant], *GRID] = ["plain"]
    backbones: Annotated[list[Backbone], *MANY] = [Backbone(model=DEFAULT_BACKBONE)]
    programs: Annotated[list[str], *MANY] = []
    replicates: Count = 1
    allow_unconfined_code: bool = False


class BenchmarkParams(AgentKeys, CaseKeys, Source, Params):
    dataset: Plugin = "simulated"
    target: str | list[str] | None = None  # type: ignore[assignment]
    baselines: Plugins = [name for name in BASELINES if name not in ON_REQUEST]
    limit: Count | None = None
    study_name: str | None = None
    metrics: Plugins = []
    figures: Plugins = []

    other_agents: ClassVar[tuple[str, ...]] = ()  # names under `agents` that another feature runs

    @field_validator("target", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        if isinstance(value, str) and value.startswith("[") and value.endswith("]"):  # as papermill's -p passes a list
            value = parse_yaml(value, value)
        if not isinstance(value, list | tuple):
            return value
        if not value or not all(isinstance(name, str) for name in value):
            raise ValueError("it takes a name or a list of names (put a number in quotes)")
        return list(dict.fromkeys(value)) if len(set(value)) > 1 else value[0]

    @field_validator("baselines")
    @classmethod
    def _with_addresses(cls, names: list[str]) -> list[str]:
        return [name if name in BASELINES or ":" in name else _estimator_address(name) for name in names]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        agents = [*AGENTS, *self.other_agents]
        named = [("dataset", [self.dataset], READERS), ("baseline", self.baselines, BASELINES)]
        for kind, names, known in [*named, ("agent", self.agents, agents)]:
            for name in names:
                if name not in known and ":" not in name:
                    raise unknown(kind, name, known)
        labels = [plugins.label(name) for name in (*self.baselines, *self.agents) if ":" in name]
        for label in labels:
            if [*labels, *BASELINES, *agents].count(label) > 1:
                raise UserError(f"Two systems would be listed as {label}. Give yours another `name`.")
        if self.dataset == "simulated" and self.data:
            raise UserError(
                f"`data` is {self.data}, but `dataset` is simulated. Name its reader, as in dataset: table."
            )
        for name in AGENTS.keys() & self.agents if "paper_scale" in self.variants else ():
            if hasattr(plugins.load("agent", name, AGENTS), "fit"):
                raise no_paper_scale(name)
        if (self.agents or self.programs) and not self.backbones:
            raise UserError("`agents` need at least one entry in `backbones`.")
        if (self.agents or self.programs) and self.backbones[0].recorded:
            raise UserError("A `recorded` backbone stands beside a live one, listed first. Alone, use replay: true.")
        refuse_repeats("backbones", self.backbones)
        return self

    @property
    def source(self) -> Source:
        keys = {key: getattr(self, key) for key in Source.model_fields}
        if isinstance(self.target, list):
            keys |= {"target": self.target[0], "others": self.target[1:]}
            return SeveralTargets.model_construct(**keys)
        return Source.model_construct(**keys)

    @property
    def targets(self) -> list[str]:
        return self.source.targets

    @property
    def prompted(self) -> list[str]:
        """The agents that are DSPy programs on ``backbones``."""
        return [name for name in self.agents if name not in self.other_agents]


def _estimator_address(name: str) -> str:
    """That of scikit-learn's estimator of this name, with its module or without. Any other name stays as it is."""
    if name.islower():
        return name
    from sklearn.utils import all_estimators

    found = dict(all_estimators(["regressor", "classifier"])).get(name.rpartition(".")[2])
    if not found or ("." in name and not name.startswith("sklearn.")):
        return name
    return f"{found.__module__.partition('._')[0]}:{found.__name__}"


def no_paper_scale(name: str) -> UserError:
    return UserError(f"{plugins.label(name)} is tied to the real scale, so it has no paper_scale variant.")


def refuse_repeats(key: str, backbones: list[Backbone]) -> None:
    if len({backbone.identity for backbone in backbones}) < len(backbones):
        raise UserError(f"`{key}` names one model at one address twice.")

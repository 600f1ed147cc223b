"""Reading and checking params. The keys here say how a run is carried out; each feature adds those that it reads."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from balmslab import plugins
from balmslab.backbones.spec import Backbone
from balmslab.errors import UserError, unknown

PIPELINE = ["01_ingest", "02_baselines", "03_agents", "04_failure_modes", "05_report"]


def _listed(value: Any) -> list[Any]:
    if isinstance(value, str) and value.startswith("["):  # papermill's -p passes a list as text
        value = parse_yaml(value, value)
    items = [] if value is None else value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, Path) else item for item in items]


def _named(value: Any) -> list[str]:
    """Instances that would share a name are numbered."""
    items = _listed(value)
    names = list(map(plugins.name_of, items))
    return [
        plugins.name_of(item, f" #{names[: place + 1].count(name)}") if names.count(name) > 1 else name
        for place, (item, name) in enumerate(zip(items, names, strict=True))
    ]


def _number(value: Any) -> Any:
    """YAML takes yes for a number, and 1e6 for text."""
    if isinstance(value, bool):
        raise ValueError("it takes a number")
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?e\d\d?", value) else value


def _scheduler(value: str) -> str:
    address = value if "://" in value else f"tcp://{value}"
    url = urlsplit(address)
    if url.scheme not in ("tcp", "tls") or not url.hostname or not url.port or "@" in url.netloc:
        raise ValueError("it takes the address of a Dask scheduler, such as tcp://127.0.0.1:8786")
    return address


_DISTINCT = AfterValidator(lambda values: list(dict.fromkeys(values)))
MANY = BeforeValidator(_listed), _DISTINCT  # one value, or a list
GRID = *MANY, Field(min_length=1)
NUMBER = BeforeValidator(_number)
Count = Annotated[PositiveInt, NUMBER]
Plugin = Annotated[str, PlainValidator(lambda value: plugins.name_of(value))]
Plugins = Annotated[list[Plugin], BeforeValidator(_named), _DISTINCT]


class Params(BaseModel):
    """Keys that change no answer. docs/params.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    out: str | None = None
    notebooks: Annotated[list[str], *GRID] = PIPELINE
    concurrency: int = Field(default=8, ge=1, le=1024)
    timeout: PositiveFloat = 300
    retries: int = Field(default=6, ge=0)
    token_budget: Count | None = None
    scheduler: Annotated[str, AfterValidator(_scheduler)] | None = None
    allow_remote: bool = False
    replay: bool = False
    kept_cube: bool = False
    replies_from: str | None = None

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate ``values``, or raise one ``UserError`` about the first key that is wrong."""
        try:
            return cls.model_validate({key: str(v) if isinstance(v, Path) else v for key, v in values.items()})
        except ValidationError as error:
            raise _explained(error.errors()[0], cls) from None

    def record(self, keys: Collection[str] | None = None) -> dict[str, Any]:
        """Every key that can change a result, or just those among ``keys``, with defaults filled in."""
        values = self.model_dump(mode="json", exclude=set(Params.model_fields))
        return {key: value for key, value in values.items() if keys is None or key in keys}

    def only(self, keys: Collection[str], *, replay: bool) -> Self:
        """A copy for a stage. It lacks the keys that the stage did not declare, so that reading one is an error."""
        view = self.model_copy(update={"replay": replay or self.replay})
        for key in vars(self).keys() - keys - Params.model_fields.keys():
            del vars(view)[key]
        return view

    def threads(self, backbone: Backbone) -> int:
        """More than may call at once, so that a prompt is ready whenever a reply arrives.

        An embedded model takes one call at a time, and in order, so that its prefix cache holds.
        """
        return 1 if backbone.provider == "embedded" else self.concurrency + self.concurrency // 2


def read_params(path: Path) -> dict[str, Any]:
    try:
        values = parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"Cannot read the params file {path}: {error.strerror}.") from error
    if not isinstance(values, dict | None):
        raise UserError(f"{path} must hold `key: value` lines.")
    if not values:
        raise UserError(f"{path} is empty. It needs `key: value` lines, as those in params/ have.")
    return values


class _Loader(yaml.SafeLoader):
    """YAML lets the second of two equal keys win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, where: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{where}{line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{where} is not valid YAML: {str(error).splitlines()[0]}.") from None


def to_yaml(params: Mapping[str, Any]) -> str:
    return yaml.safe_dump(params, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _explained(error: Any, model: type[BaseModel]) -> UserError:
    path = [part for part in error["loc"] if isinstance(part, str)]
    if error["type"] in ("extra_forbidden", "invalid_key"):
        if len(path) < 2:
            return unknown("params key", error["loc"][-1], model.model_fields)
        held = get_args(model.model_fields[path[0]].annotation)
        return unknown(f"{path[0]} key", error["loc"][-1], [k for t in held for k in getattr(t, "model_fields", ())])
    problem = error["msg"].removeprefix("Value error, ")
    if error["type"] == "string_type":
        problem += " (put it in quotes, or pass it to papermill with -r)"
    secret = path[-1:] in (["api_base"], ["api_key_env"]) or isinstance(error["input"], dict)
    value = "" if secret else f" cannot be {error['input']!r}"
    return UserError(f"`{'.'.join(path)}`{value}: {problem[0].lower()}{problem[1:]}.")

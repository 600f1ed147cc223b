"""A rubric: metrics as data, in tiers that a judge scores one call at a time."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, StringConstraints, ValidationError, model_validator

from balmslab.errors import UserError, unknown

SHIPPED = {file.stem: file for file in sorted((Path(__file__).parent / "rubrics").glob("*.yaml"))}
CONSTRUCTS: dict[str, str] = yaml.safe_load((Path(__file__).parent / "constructs.yaml").read_bytes())
TEMPORAL = "temporal_accuracy"
_MOST_POINTS = 101

_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_by_name=True)


class Metric(_Part):
    """One thing to score, on a ``scale`` of whole numbers or with ``choices``.

    Each choice has a score, or None if it declines to give one, as ``not_invoked`` does. ``direction`` says which
    scores are the good ones. A judge reads the name, ``title`` and ``definition``, and never the construct.
    """

    name: _Name
    version: PositiveInt = 1
    title: str = ""
    measures: _Name = Field(alias="construct")  # pydantic has a method called construct
    definition: _Text
    scale: tuple[int, int] | None = None
    choices: dict[_Text, float | None] | None = None
    direction: Literal["higher", "lower"]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.scale is None) == (self.choices is None):
            raise ValueError("give either `scale` or `choices`")
        if self.scale and not 0 < self.scale[1] - self.scale[0] < _MOST_POINTS:
            raise ValueError(f"`scale` is [min, max], with 2 to {_MOST_POINTS} points")
        if len(set(self.options.values()) - {None}) < 2:
            raise ValueError("`choices` need at least two different scores")
        return self

    @property
    def options(self) -> dict[Any, float | None]:
        """Each answer that a judge may give, with its score."""
        if self.scale:
            return {point: float(point) for point in range(self.scale[0], self.scale[1] + 1)}
        return dict(self.choices or {})

    @property
    def ends(self) -> tuple[float, float]:
        """The worst score and the best."""
        scores = [score for score in self.options.values() if score is not None]
        return (min(scores), max(scores)) if self.direction == "higher" else (max(scores), min(scores))


class Tier(_Part):
    name: _Name
    instructions: _Text
    metrics: list[Metric] = Field(min_length=1)


class Rubric(_Part):
    """``version`` goes up with any change that could move a score; the digests change whether or not it does.

    ``constructs`` defines those that the taxonomy lacks. A rubric that ``needs_data`` checks a text against a window,
    so it grades rationales and no replies.
    """

    name: _Name
    version: PositiveInt
    source: str = ""
    needs_data: bool = False
    constructs: dict[_Name, _Text] = {}
    tiers: list[Tier] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, parts in (("tier", self.tiers), ("metric", self.metrics)):
            name, count = Counter(part.name.lower() for part in parts).most_common(1)[0]
            if count > 1:
                raise ValueError(f"the {kind} {name} is given twice")
        known = CONSTRUCTS | self.constructs
        for metric in self.metrics:
            if metric.measures not in known:
                mistake = unknown("construct", metric.measures, known)
                raise ValueError(f"{mistake} One of your own needs a definition under `constructs`")
        return self

    def __getitem__(self, name: str) -> Tier:
        tiers = {tier.name: tier for tier in self.tiers}
        if name not in tiers:
            raise unknown("tier", name, tiers)
        return tiers[name]

    @property
    def metrics(self) -> list[Metric]:
        return [metric for tier in self.tiers for metric in tier.metrics]

    @property
    def metric_digests(self) -> dict[str, str]:
        """A hash of each metric's whole definition, which includes its tier's instructions."""
        return {m.name: _hash([tier.instructions, m.model_dump()]) for tier in self.tiers for m in tier.metrics}

    @property
    def digest(self) -> str:
        """A hash of all that could move a score. Comments, layout and ``source`` could not."""
        return _hash(self.model_dump(include={"name", "version", "tiers"}))

    def about(self, constructs: Collection[str]) -> Self:
        """The rubric with only the metrics of these constructs. It may have no tier left."""
        kept = ((tier, [metric for metric in tier.metrics if metric.measures in constructs]) for tier in self.tiers)
        tiers = [tier.model_copy(update={"metrics": own}) for tier, own in kept if own]
        return self.model_copy(update={"tiers": tiers})


def read_rubric(path: str | Path = SHIPPED["balms"]) -> Rubric:
    """The rubric in a YAML file, or one ``UserError`` about the first thing that is wrong with it."""
    try:
        text = Path(path).read_bytes()
        _refuse_repeats(yaml.compose(text, yaml.SafeLoader))
        content = yaml.safe_load(text)
    except OSError as error:
        raise UserError(f"Cannot read the rubric {path}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"The rubric {path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise UserError(f"The rubric {path} must hold `name`, `version` and `tiers`.")
    try:
        return Rubric.model_validate(content, by_name=False)
    except ValidationError as error:
        raise UserError(f"The rubric {path} is not valid{_explained(error.errors()[0], content)}.") from None


def _refuse_repeats(node: yaml.Node | None) -> None:
    """YAML lets the second of two equal keys win in silence, as when a metric's dash is forgotten."""
    if isinstance(node, yaml.MappingNode):
        for position, (key, value) in enumerate(node.value):
            if any(key.value == earlier.value for earlier, _ in node.value[:position]):
                raise ValueError(f"{key.value} is given twice, on line {key.start_mark.line + 1}.")
            _refuse_repeats(value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeats(item)


def _hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _explained(error: Any, content: Any) -> str:
    """Where the error is, with a tier or metric called by its name, and what it is."""
    if error["loc"][-1:] == ("[key]",):
        steps, problem = error["loc"][:-2], "each choice must be text, so put numbers, yes and no in quotes"
    else:
        steps, problem = error["loc"], error["msg"].removeprefix("Value error, ")
    place = []
    for step in steps:
        listed = isinstance(content, list) and isinstance(step, int) and step < len(content)
        content = content[step] if listed else content.get(step) if isinstance(content, dict) else None
        place.append(str(content.get("name", step) if listed and isinstance(content, dict) else step))
    where = f" at {'.'.join(place)}" if place else ""
    return f"{where}: {problem[0].lower()}{problem[1:]}"

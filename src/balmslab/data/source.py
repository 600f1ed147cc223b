"""The params that say which data to read. Every reader takes one ``Source`` and returns a cube."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal
from zoneinfo import available_timezones

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from balmslab.data.scale import Scale
from balmslab.errors import UserError

Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # `map`, or a cluster's


class Source(BaseModel):
    """The keys of params that ingestion depends on, as a reader is given them. docs/params.md explains each.

    Example:
        >>> balmslab.Source(dataset="table", data="params/table.yaml").path().name
        'table.yaml'
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    dataset: str = "simulated"
    data: str | None = None
    target: str | None = None
    scale: Scale | None = None
    columns: dict[str, str] = {}
    reports: str | None = None
    sensors: list[str] | None = None
    items: dict[str, Scale] = {}
    profile: list[str] | None = None
    subgroups: list[str] = []
    reverse: list[str] = []
    ignore: list[str] = []
    missing: list[float | str] | dict[str, list[float | str]] = []
    answers: dict[str, float] = {}
    sleep_date: Literal["waking", "evening"] | None = None
    day_ends: float | None = Field(default=None, ge=0, le=20)
    timezone: str | None = None
    utc: bool = False
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    cohorts: list[Literal[1, 2, 3, 4]] = []
    seed: int = Field(default=0, ge=0, lt=2**31)
    sim_people: int = Field(default=12, ge=1, le=5000)
    sim_days: int = Field(default=90, ge=7, le=3650)
    sim_effect: float = Field(default=1.0, ge=0, le=10)

    @field_validator("sensors", "cohorts", "profile", "subgroups", "reverse", "ignore", "missing", mode="before")
    @classmethod
    def _listed_alone(cls, value: object) -> object:
        if isinstance(value, dict):
            return {name: cls._listed_alone(each) for name, each in value.items()}
        return [value] if isinstance(value, str | int | float) else value

    @field_validator("answers", mode="before")
    @classmethod
    def _words(cls, answers: object) -> object:
        """YAML reads a bare yes or no as true or false, and a bare null as None."""
        if not isinstance(answers, dict):
            return answers
        return {("yes" if w else "no") if isinstance(w, bool) else str(w): number for w, number in answers.items()}

    @field_validator("day_ends", mode="before")
    @classmethod
    def _hour(cls, value: object) -> object:
        """YAML reads 4:30 as the number 270."""
        if isinstance(value, str) and (found := re.fullmatch(r"(\d\d?):(\d\d)", value)):
            return int(found[1]) + int(found[2]) / 60
        return value / 60 if isinstance(value, int) and value >= 60 else value

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in available_timezones():
            nearest = get_close_matches(zone.title(), available_timezones(), n=1)
            raise ValueError(f"give the name of a time zone, such as {(nearest or ['Europe/Oslo'])[0]}")
        return zone

    @field_validator("utc")
    @classmethod
    def _utc_needs_a_zone(cls, utc: bool, others: ValidationInfo) -> bool:
        if utc and others.data.get("timezone") is None:
            raise ValueError("it needs `timezone`, the zone to convert to")
        return utc

    @property
    def targets(self) -> list[str]:
        """``target``, and any others that the run predicts."""
        return [] if self.target is None else [self.target]

    @property
    def target_column(self) -> str:
        return self.columns.get(self.target or "", self.target or "")

    def path(self, key: Literal["data", "reports"] = "data") -> Path:
        """Where the files are. A zip of the same name stands in for a folder. Raises if neither is there."""
        given = getattr(self, key)
        if given is None:
            raise UserError(f"The {self.dataset} dataset needs `{key}`, the path of its files.")
        path = Path(given).expanduser()
        for place in (path, Path(f"{path}.zip")):
            if place.exists():
                return place
        published = self.dataset in ("pmdata", "globem", "diversityone", "ssaqs", "insa")
        hint = f" See `balmslab fetch {self.dataset}`." if published else ""
        raise UserError(f"`{key}` is {given}, which does not exist.{hint}")


class SeveralTargets(Source):
    """``target`` is the first, which is all that most readers need to know."""

    others: list[str]

    @property
    def targets(self) -> list[str]:
        return [*super().targets, *self.others]


def advice(key: str, value: object) -> str:
    """A line of params that can be pasted as it is, in backticks."""
    line = yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)
    return f"`{key}: {line.splitlines()[0]}`"

"""The manifest: all that can change a run's numbers. It holds no secret and no participant's data."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from balmslab.backbones import journal
from balmslab.backbones.spec import DEFAULT_MAX_TOKENS, Backbone
from balmslab.data.scale import Scale

FORMAT_VERSION = 2


class Data(BaseModel):
    dataset: str
    sha256: str


class CaseSet(BaseModel):
    count: int
    sha256: str


class TrainingData(BaseModel):
    data: Data
    cases: CaseSet


class Prompts(BaseModel):
    """Hashes of each distinct system message, which no case's data enter, and of all that the agent sent."""

    instructions: list[str]
    sha256: str


class RubricUsed(BaseModel):
    version: int
    sha256: str


class Manifest(BaseModel):
    """manifest.json. docs/reproducibility.md explains each key.

    ``metrics`` says what each score means. Two runs' scores are equated only where their entries are the same.
    """

    format_version: int
    created: str
    study: Literal["predictions", "support"]
    simulated: bool
    params: dict[str, Any]
    data: Data
    cases: CaseSet
    scale: Scale | None = None
    scales: dict[str, Scale] = {}
    train_on: TrainingData | None = None
    models: dict[str, str] = {}
    judges: dict[str, str] = {}
    decoding: dict[str, dict[str, Any]] = {}
    prompts: dict[str, Prompts] = {}
    programs: dict[str, str] = {}
    sheets: dict[str, str] = {}
    rubrics: dict[str, RubricUsed] = {}
    metrics: dict[str, dict[str, Any]] = {}
    code: dict[str, str] = {}
    results: str = ""
    files: list[str] = []
    commits: dict[str, str]
    sources: dict[str, str]
    versions: dict[str, str]


def revisions(path: Path, specs: Sequence[Backbone]) -> dict[str, str]:
    """For each backbone, the revision that answered. The journal never mixes two under one name."""
    results = (record["result"] for record in journal.read(path)) if specs and path.exists() else ()
    found = {result["backbone"]: result["revision"] for result in results if result.get("revision")}
    return {spec.label(specs): found.get(spec.identity, "") for spec in specs}


def decoding(
    spec: Backbone, temperature: float, seeds: Iterable[int], sent: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """A backbone's entry under ``decoding``: the settings that its server was sent, with None for one left out.

    Args:
        spec: The backbone.
        temperature: The one that it gets unless it names its own.
        seeds: Those of its replicates.
        sent: By identity, how a stage's requests differed from what params ask for.
    """
    keys = {"response_format", "reasoning_effort", *(("context", "max_chars") if spec.provider == "embedded" else ())}
    changed = dict(sent.get(spec.identity, {}))
    asked = {
        "temperature": temperature if spec.temperature is None else spec.temperature,
        "seeds": list(seeds) if changed.pop("seed", True) else [],
        "max_tokens": spec.max_tokens or DEFAULT_MAX_TOKENS,
    }
    return asked | spec.model_dump(include=keys) | changed

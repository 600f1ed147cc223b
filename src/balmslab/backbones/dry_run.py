"""A stand-in for a model, with which a dry run counts calls and tokens. Its answers are never scored."""

import json
import operator
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

from balmslab.backbones.exchange import Question, Reply
from balmslab.backbones.journal import Record
from balmslab.backbones.prices import price
from balmslab.backbones.spec import Backbone

_TYPICAL_TEXT = "word " * 60


@dataclass(frozen=True)
class Usage:
    """Calls and their tokens. An estimate's need not be whole."""

    calls: float = 0
    prompt_tokens: float = 0
    completion_tokens: float = 0

    @property
    def tokens(self) -> float:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    def __mul__(self, factor: float) -> "Usage":
        return Usage(*(factor * each for each in astuple(self)))

    def columns(self, spec: Backbone) -> dict[str, float]:
        """``calls``, ``tokens`` and ``usd``, which is NaN where the backbone has no known price."""
        return {"calls": round(self.calls), "tokens": round(self.tokens), "usd": price(spec, *astuple(self))}


class DryRunClient:
    """Takes the first choice of each field, so that a code agent uses all its steps and the count is an upper bound."""

    def __init__(self, spec: Backbone) -> None:
        self.spec, self.usage = spec, Usage()
        self.shared: dict[str, Record] = {}

    def ask(self, question: Question, replicate: int = 0) -> Reply:
        text = json.dumps(_instance(question.schema or {"type": "string"}, question.schema or {}))
        reply = Reply(text, prompt_tokens=question.estimated_tokens, completion_tokens=len(text) // 4)
        self.usage += Usage(1, reply.prompt_tokens, reply.completion_tokens)
        return reply

    def remember(self, request: Record, compute: Callable[[], Record]) -> None:
        """Nothing is computed: the caller makes do without the result."""

    def raise_if_stopped(self) -> None:
        """A dry run never stops."""


def _instance(schema: dict[str, Any], root: dict[str, Any], name: str = "") -> Any:
    if "$ref" in schema:
        return _instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return _instance(schema["anyOf"][0], root)
    if "enum" in schema or "const" in schema:
        return schema.get("const") or schema["enum"][0]
    match schema.get("type"):
        case "object":
            return {key: _instance(part, root, key) for key, part in schema.get("properties", {}).items()}
        case "array":
            return [_instance(schema["items"], root)] * schema.get("minItems", 0)
        case "string":
            return "" if name == "code" else _TYPICAL_TEXT
        case "boolean":
            return False
    return schema.get("minimum", 0)

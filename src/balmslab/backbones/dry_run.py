"""A stand-in for a model, with which a dry run counts calls and tokens. Its answers are never scored."""

import json
from collections.abc import Callable
from typing import Any

from balmslab.backbones.exchange import Question, Reply
from balmslab.backbones.journal import Record
from balmslab.backbones.spec import Backbone

_TYPICAL_TEXT = "word " * 60


class DryRunClient:
    """Takes the first choice of each field, so that a code agent uses all its steps and the count is an upper bound."""

    def __init__(self, spec: Backbone) -> None:
        self.spec, self.calls, self.tokens = spec, 0, 0
        self.shared: dict[str, Record] = {}

    def ask(self, question: Question, replicate: int = 0) -> Reply:
        text = json.dumps(_instance(question.schema or {"type": "string"}, question.schema or {}))
        reply = Reply(text, prompt_tokens=question.estimated_tokens, completion_tokens=len(text) // 4)
        self.calls, self.tokens = self.calls + 1, self.tokens + reply.tokens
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

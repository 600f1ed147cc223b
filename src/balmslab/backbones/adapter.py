"""How a DSPy signature becomes a prompt and a schema, and how the reply is read."""

import json
from functools import lru_cache
from typing import Annotated, Any, Literal, get_args, get_origin

import dspy
from dspy.adapters.utils import format_field_value
from dspy.clients.requests import close_object_schemas
from pydantic import create_model

from balmslab.backbones.schemas import with_enum_case

_DECODER = json.JSONDecoder(strict=False)  # servers without constrained decoding put raw newlines in strings
_MOST_BRACES = 200


class PlainAdapter(dspy.JSONAdapter):
    """One call for one answer, in few tokens.

    DSPy's own adapters add some 300 tokens of scaffolding, repair broken JSON into an answer that the model never
    gave, and may retry in another format unseen. Here all that cases share comes first, for the server's prefix cache.
    """

    def __init__(self) -> None:
        super().__init__(use_native_function_calling=False)

    def format_system_message(self, signature: Any) -> str:
        notes = [f"{_title(name)}: {text}" for name, f in signature.input_fields.items() if (text := _description(f))]
        fields = [
            f"- {name} ({_kind(field.annotation)}){': ' + _description(field) if _description(field) else ''}"
            for name, field in signature.output_fields.items()
        ]
        return "\n".join([signature.instructions, *notes, "Reply with one JSON object, with these fields:", *fields])

    def format_user_message_content(self, signature: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> str:
        shown = {
            name: format_field_value(f, inputs[name]) for name, f in signature.input_fields.items() if name in inputs
        }
        return "\n\n".join(f"{_title(name)}:\n{text}" for name, text in shown.items() if text)

    def parse(self, signature: Any, completion: str) -> dict[str, Any]:
        answer = _last_object(completion)
        if answer is None:
            raise dspy.AdapterParseError(
                "PlainAdapter", signature, completion, message="the reply holds no JSON object"
            )
        for name, field in signature.output_fields.items():
            if isinstance(answer.get(name), bool) and field.annotation is not bool:  # or `true` would pass for 1
                raise dspy.AdapterParseError("PlainAdapter", signature, completion, message=f"{name} is true or false")
        schema = _schema(signature)
        return super().parse(signature, json.dumps(with_enum_case(answer, schema, schema)))

    def _prepare_response_format(self, lm: Any, lm_kwargs: dict[str, Any], signature: Any) -> None:
        lm_kwargs["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": _schema(signature), "strict": True},
        }


@lru_cache(maxsize=256)
def _schema(signature: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: (str if field.annotation is dspy.Reasoning else field.rebuild_annotation(), ...)
        for name, field in signature.output_fields.items()
    }
    schema = close_object_schemas(create_model("Answer", **fields).model_json_schema())
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    return schema


def _last_object(text: str) -> dict[str, Any] | None:
    """The last whole top-level JSON object, so that prose or a code fence around it does no harm."""
    found, at = None, text.find("{")
    for _ in range(_MOST_BRACES):
        if at < 0:
            break
        try:
            found, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            end = at + 1
        at = text.find("{", end)
    return found


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _description(field: Any) -> str:
    text = field.json_schema_extra.get("desc", "")
    return "" if text.startswith("${") else text


def _kind(annotation: Any) -> str:
    if get_origin(annotation) is Annotated:
        return _kind(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return "one of " + ", ".join(map(json.dumps, get_args(annotation)))
    if get_origin(annotation) is list:
        return f"list, each {_kind(get_args(annotation)[0])}"
    if hasattr(annotation, "model_fields") and annotation is not dspy.Reasoning:
        fields = (f"{name} ({_kind(field.annotation)})" for name, field in annotation.model_fields.items())
        return f"an object with {', '.join(fields)}"
    return {int: "whole number", float: "number", bool: "true or false"}.get(annotation, "text")

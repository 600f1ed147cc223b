"""Fitting an answer's JSON schema to a server, and an answer to its schema."""

from typing import Any

_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_BOUNDS |= {"minLength", "maxLength", "maxItems", "uniqueItems"}
_BY_NAME = ("properties", "$defs")  # whose keys are names, and no keywords


def bounded(schema: Any, max_chars: int) -> Any:
    """A schema whose free text has a length limit. Small models repeat themselves, and would never reach the answer."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: bounded(value, max_chars) for key, value in schema.items()}
    return {"maxLength": max_chars, **inner} if schema.get("type") == "string" and "enum" not in schema else inner


def without_bounds(schema: Any) -> Any:
    """Anthropic rejects numeric and length bounds. Answers are checked against their scale afterwards in any case."""
    if isinstance(schema, list):
        return list(map(without_bounds, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: without_bounds(part) for name, part in value.items()} if key in _BY_NAME else without_bounds(value)
        for key, value in schema.items()
        if key not in _BOUNDS and not (key == "minItems" and value > 1)
    }


def with_enum_case(value: Any, schema: dict[str, Any], root: dict[str, Any]) -> Any:
    """``value``, with each choice spelt as the schema spells it. Claude may answer "Finish" for "finish"."""
    if "$ref" in schema:
        return with_enum_case(value, root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    for option in schema.get("anyOf", ()):
        value = with_enum_case(value, option, root)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: with_enum_case(part, fields.get(name, {}), root) for name, part in value.items()}
    if isinstance(value, list):
        return [with_enum_case(part, schema.get("items", {}), root) for part in value]
    if not isinstance(value, str):
        return value
    choices = [each for each in schema.get("enum", [schema.get("const")]) if isinstance(each, str)]
    alike = [each for each in choices if each.casefold() == value.casefold()]
    return alike[0] if len(alike) == 1 else value

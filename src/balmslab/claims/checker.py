"""Checking a text, or a file of texts."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from balmslab.cases.case import Case
from balmslab.claims.findings import Finding, unchecked_share
from balmslab.claims.grammar.parser import parse
from balmslab.claims.typed import Statement
from balmslab.claims.verify.statements import verify
from balmslab.errors import UserError
from balmslab.evidence import Window, unwrapped
from balmslab.evidence.cases import as_window

MAX_LENGTH = 50_000
"""The longest text that is checked, in characters."""

Record = dict[str, Any]
Extractor = Callable[[str, Window], Iterable[Statement]]


def check(text: str, window: Case | Window | Mapping[str, Any], extractor: Extractor = parse) -> list[Finding]:
    """Test each claim that a text makes about a window of daily data.

    Args:
        text: Prose or Markdown. Guidance, guesses and the predicted score are no claims, and get no finding.
        window: A ``Case``, a ``Window``, or a record that ``Window.from_record`` reads.
        extractor: What finds the claims, by default the grammar. Their verdicts are always computed.

    Returns:
        A ``Finding`` for each claim, with its ``verdict`` and ``reason``, in the order of the text.

    Raises:
        UserError: If the record is not valid, or the text is longer than ``MAX_LENGTH`` or has thousands of claims.

    >>> window = {"dates": ["2024-03-04", "2024-03-05"], "channels": [{"name": "steps", "values": [8200, 6100]}]}
    >>> [finding.verdict for finding in balmslab.check("Steps were 8,200 on day 2.", window)]
    ['wrong_day']
    """
    if not isinstance(text, str):
        raise UserError(f"The text to check must be a string, not {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        raise UserError(f"The text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Check it in parts.")
    window = as_window(window)
    window = Window(window.dates, tuple(map(unwrapped, window.channels)), window.horizon)
    return verify(extractor(text, window), window)


def check_file(
    path: str | Path, more: Callable[[str, Window, list[Finding]], Record] | None = None
) -> Iterator[dict[str, Any]]:
    """The ``id``, ``claims`` and ``unchecked`` share of each JSONL record with ``dates``, ``channels`` and ``text``.

    Blank lines are skipped, and a record with no ``id`` gets its line number. A bad line is a UserError that names it,
    raised after the records before it have been yielded. ``more`` gives further keys, from a record's text, window and
    findings.
    """
    try:
        with Path(path).open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if record := _check_line(line, number, more):
                        yield record
                except UserError as error:
                    raise UserError(f"{path}, line {number}: {error}") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def _check_line(
    line: bytes, number: int, more: Callable[[str, Window, list[Finding]], Record] | None
) -> dict[str, Any] | None:
    try:
        content = line.decode("utf-8-sig")
        if not content.strip():
            return None
        record = json.loads(content)
    except UnicodeDecodeError:
        raise UserError("This is not UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"This is not valid JSON ({getattr(error, 'msg', 'too large or too deeply nested')}). "
            "The file needs one whole object on each line."
        ) from None
    if not isinstance(record, dict) or "text" not in record:
        raise UserError("Each line is an object with 'dates', 'channels' and 'text'.")
    findings = check(record["text"], record)
    return {
        "id": record.get("id", number),
        "claims": [finding.to_record() for finding in findings],
        "unchecked": round(unchecked_share(record["text"], findings), 4),
    } | (more(record["text"], Window.from_record(record), findings) if more else {})

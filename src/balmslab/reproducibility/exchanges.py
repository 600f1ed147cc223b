"""Telling a change in what a model was asked from a change in how it replied.

A prompt also differs when the data in it do, or when it quotes an earlier reply. Neither is an edit to the prompt.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from balmslab.backbones import journal

_FIGURES = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|NaN")

Events = list[dict[str, Any]]


@dataclass(frozen=True)
class Edit:
    """The first line at which two runs' prompts part. Both are empty where a trace keeps only the prompt's hash."""

    before: str = ""
    after: str = ""

    @property
    def in_words(self) -> bool:
        return not self.before + self.after or _FIGURES.sub("", self.before) != _FIGURES.sub("", self.after)


def first_edit(trace_a: str, trace_b: str) -> Edit | None:
    """Where an agent first sent something else on one case, if all that it had been told till then was the same."""
    a, b = json.loads(trace_a or "[]"), json.loads(trace_b or "[]")
    shared_a, shared_b = ({event["key"] for event in events if event["kind"] == "shared"} for events in (a, b))
    unrelated = Edit() if shared_a and shared_b and shared_a.isdisjoint(shared_b) else None
    for (sent_a, told_a), (sent_b, told_b) in zip(_exchanges(a), _exchanges(b), strict=False):
        if sent_a != sent_b:
            lines = zip_longest(sent_a.split("\n"), sent_b.split("\n"), fillvalue="")
            return next((Edit(*pair) for pair in lines if pair[0] != pair[1]), Edit())
        if told_a != told_b:
            break
    return unrelated


def _exchanges(events: Events) -> Iterator[tuple[str, Any]]:
    """What the agent sent at each step, and what came back."""
    for event in events:
        match event["kind"]:
            case "call":
                yield "\n".join(message["content"] for message in event["messages"]), (event["text"], event["error"])
            case "retrieval":
                yield event["query"], [chunk["text"] for chunk in event["retrieved"]]
            case "code":
                yield "", (event["output"], event["error"])


@dataclass(frozen=True)
class Drift:
    """Of the requests that both runs put to one model word for word, how many got another reply."""

    requests: int
    changed: int


def drifts(a: Path, labels_a: dict[str, str], b: Path, labels_b: dict[str, str]) -> dict[tuple[str, bool], Drift]:
    """From two journals, by a model's label and by whether it was sampled. ``labels`` are by identity."""
    before, after = _replies(a, labels_a), _replies(b, labels_b)
    same_request = [key for key in before if key in after]
    changed = Counter(key[:2] for key in same_request if before[key] != after[key])
    return {model: Drift(count, changed[model]) for model, count in Counter(key[:2] for key in same_request).items()}


def _replies(path: Path, labels: dict[str, str]) -> dict[tuple[str, bool, str], int]:
    found = {}
    for record in journal.read(path) if path.exists() else ():
        request, result = record["request"], record["result"]
        if "messages" in request and request["backbone"] in labels and not result.get("error"):
            label = labels[request["backbone"]]
            sampled = request["temperature"] > 0 or "temperature" in result.get("sent", {})  # the server refused 0
            found[label, sampled, journal.key_of(request | {"backbone": label})] = hash(result["text"])
    return found

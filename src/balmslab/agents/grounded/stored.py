"""A program that was compiled when this agent chose among numbered facts, as one for today's steps."""

from typing import Any

import numpy as np

from balmslab.agents.grounded.forecast import percentages
from balmslab.data.scale import Scale

_PLAIN = "You estimate how a person felt, from facts about their wearable and phone data."


def migrated(state: dict[str, Any], fresh: dict[str, Any], scale: Scale) -> dict[str, Any]:
    """``fresh``, with the examples of the step that gave the score, and its instructions if they were rewritten."""
    if "weigh" not in state:
        return state
    old, step = state["weigh"], fresh["forecast"]
    learned = [] if old["signature"]["instructions"] == _PLAIN else [old["signature"]["instructions"]]
    signature = step["signature"] | {"instructions": "\n".join([*learned, step["signature"]["instructions"]])}
    return fresh | {"forecast": step | {"signature": signature, "demos": [_example(d, scale) for d in old["demos"]]}}


def _example(old: dict[str, Any], scale: Scale) -> dict[str, Any]:
    facts = dict(line.partition(". ")[::2] for line in old["facts"].splitlines())
    certain = np.isclose(scale.points, scale.nearest(old["score"])).astype(float)
    return {key: old.get(key, "") for key in ("task", "person", "prior")} | {
        "record": old["facts"],
        "looked_up": "",
        "evidence": [facts[str(number)] for number in old["evidence"] if str(number) in facts],
        "interpretation": old.get("reasoning", ""),
        "probabilities": percentages(certain, scale),
    }

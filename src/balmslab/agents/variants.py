"""Controls and wordings: changes made to a case before an agent sees it."""

import zlib
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from balmslab.agents import AGENTS
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.data.scale import Scale
from balmslab.errors import UserError

Variant = Literal[
    "plain", "paper_scale", "other_person", "shuffled_days", "dated_table", "sandbox_rules",
    "paraphrase_1", "paraphrase_2", "paraphrase_3", "paraphrase_4",
]  # fmt: skip
SENSOR_CONTROLS = ("other_person", "shuffled_days")
# Variants of one part of a prompt, and the built-in agents that have that part.
_PRESENTATIONS = {"dated_table": ("health_llm",), "sandbox_rules": ("phia", "phia_repl")}
SAMPLING_TEMPERATURE = 0.7  # of replicates, unless the backbone names its own
# The task in other words. Each gives the item, the day and the scale, as the plain wording does, and nothing more.
PARAPHRASES = {
    "paraphrase_1": "How did this person rate their {target} on the target day? The scale runs from {scale}.",
    "paraphrase_2": "On a scale from {scale}, estimate the {target} that this person reported on the target day.",
    "paraphrase_3": "On the target day this person answered a question on {target}, from {scale}. Give their answer.",
    "paraphrase_4": "Item: self-reported {target}. Day: the target day. Scale: {scale}. Predict this person's rating.",
}


def variants_of(agent: str, asked: list[Variant]) -> list[Variant]:
    """Those asked for, with ``plain`` in place of any that changes nothing for a built-in agent."""
    idle = [variant for variant, agents in _PRESENTATIONS.items() if agent in AGENTS and agent not in agents]
    return list(dict.fromkeys("plain" if variant in idle else variant for variant in asked))


def shown(cases: Cases, row: int, variant: str, seed: int) -> Case:
    """The case in ``row`` as a variant shows it. What is random depends on the seed and the case alone."""
    case = cases[row]
    if variant == "paper_scale":
        return replace(case, scales={item: _paper_scale(scale, cases.dataset) for item, scale in case.scales.items()})
    if variant in _PRESENTATIONS:
        return replace(case, variant=variant)
    if variant in PARAPHRASES:
        question = PARAPHRASES[variant].format(target=case.target.replace("_", " "), scale=case.scale)
        return replace(case, question=question)
    if variant not in SENSOR_CONTROLS:
        return case
    rng = np.random.default_rng([seed, zlib.crc32(case.id.encode())])
    if variant == "other_person":
        others = np.flatnonzero(cases.table["participant"] != case.participant)
        if not len(others):
            raise UserError("The variant other_person needs a second participant.")
        other = cases[int(rng.choice(others))]
        return replace(case, daily=other.daily, slots=other.slots)
    order = rng.permutation(case.lookback)

    def shuffled(series: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        return {name: np.concatenate([s[: -case.lookback], s[-case.lookback :][order]]) for name, s in series.items()}

    return replace(case, daily=shuffled(case.daily), slots=shuffled(case.slots))


def _paper_scale(scale: Scale, dataset: str) -> Scale:
    """The BALMS prompt gives a range and not what its ends mean, and for PMData it starts the range at 0."""
    return Scale(min=0 if dataset == "pmdata" else scale.min, max=scale.max, step=scale.step)

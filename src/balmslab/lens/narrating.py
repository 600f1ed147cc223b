"""Narrating the held-out cases with LENS, its controls and its rivals."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from balmslab.backbones.engine import Decoding, using
from balmslab.backbones.spec import Backbone
from balmslab.cases.protocols import stratified_sample
from balmslab.cases.system import Trace
from balmslab.lens import metrics
from balmslab.lens.narrator import Answer
from balmslab.lens.pairs import Pair
from balmslab.lens.params import LENS, TEXT_TUNED
from balmslab.lens.predicting import LensStudy
from balmslab.lens.rivals import Form, Rival
from balmslab.lens.streams import Prompt
from balmslab.stats.intervals import Estimate
from balmslab.study.context import check_backbones
from balmslab.study.jobs import with_progress


def narrate(study: LensStudy) -> pd.DataFrame:
    """One row for each system and case: its ``text``, the ``reference``, its ``tokens`` and its ``bertscore``."""
    params = study.params
    forms: dict[Form, Backbone | None] = {"text": params.lens_text_rival, "chart": params.lens_chart_rival}
    rivals = {form: backbone for form, backbone in forms.items() if backbone}
    check_backbones(params, rivals.values(), simulated=study.run.simulated)

    tables = [*_trained_and_controls(study), *(_rival(study, form, backbone) for form, backbone in rivals.items())]
    table = pd.concat(tables, ignore_index=True)
    return table.assign(bertscore=_bertscores(study, list(zip(table["text"], table["reference"], strict=True))))


def scored(narratives: pd.DataFrame, own: pd.DataFrame) -> dict[str, Any]:
    """The scores of one system's rows of ``narratives``, and LENS's gain over it on the same cases."""
    system = own["system"].iloc[0]
    lens = narratives[(narratives["system"] == LENS) & narratives["case"].isin(own["case"])]
    alignment = metrics.severity_alignment(own)
    gain = Estimate(np.nan, withheld=alignment.withheld) if system == LENS else metrics.alignment_gain(lens, own)
    return {
        "system": system,
        "n": len(own),
        "n_participants": own["participant"].nunique(),
        "n_incomplete": own["incomplete"].sum(),
        **alignment.clipped(0, 1).columns("severity_alignment"),
        **gain.columns("gain"),
        **metrics.coverage(own),
        **metrics.overlap(own["text"].tolist(), own["reference"].tolist()),
        "bertscore": own["bertscore"].mean(),
        "tokens": own["tokens"].mean(),
        "mode_rate": own["text"].value_counts(normalize=True).iloc[0],
        "interval_note": gain.withheld or alignment.withheld,
    }


def references(study: LensStudy) -> list[Pair]:
    """The narrative pair of each held-out case."""
    narratives = [pair for pair in study.pairs if pair.kind == "narrative"]  # one a case, in order
    return [narratives[row] for row in study.rows]


def _trained_and_controls(study: LensStudy) -> Iterator[pd.DataFrame]:
    pairs = references(study)
    conditions = {
        LENS: [pair.prompt for pair in pairs],
        "other_person": _swapped(pairs, study),
        "no_sensors": [pair.prompt.with_sensors_of(None) for pair in pairs],
    }
    for system, prompts in conditions.items():
        yield _answered(system, pairs, study.narrator.answer(prompts))
    for system, text in metrics.fixed_narratives(study.pairs).items():
        yield _table(system, pairs, [text] * len(pairs), [0] * len(pairs))
    if rival := study.narrators.get(TEXT_TUNED):
        yield _answered(TEXT_TUNED, pairs, rival.answer(conditions[LENS]))


def _swapped(pairs: list[Pair], study: LensStudy) -> list[Prompt]:
    """Each case takes the sensors of another person's, who is as unseen as they are wherever there is a second."""
    alone = len({pair.participant for pair in pairs}) == 1
    donors = [pair for pair in study.pairs if pair.kind == "narrative"] if alone else pairs
    people = np.array([donor.participant for donor in donors])
    prompts = []
    for pair in pairs:
        rng = np.random.default_rng([study.params.seed, zlib.crc32(pair.case.encode())])
        prompts.append(
            pair.prompt.with_sensors_of(donors[rng.choice(np.flatnonzero(people != pair.participant))].prompt)
        )
    return prompts


def _rival(study: LensStudy, form: Form, backbone: Backbone) -> pd.DataFrame:
    params, rival = study.params, Rival(form, study.scales)
    chosen = stratified_sample(study.cases.table.iloc[study.rows], params.lens_rival_limit, params.seed)
    pairs = [pair for pair, keep in zip(references(study), chosen, strict=True) if keep]

    def ask(pair: Pair) -> tuple[str, int]:
        with using(client, Decoding(seed=params.seed), trace := Trace()):
            text = rival(prompt=pair.prompt).narrative
        return text, sum(call["prompt_tokens"] + call["completion_tokens"] for call in trace.of("call"))

    with study.context.client(backbone) as client:
        texts, tokens = zip(*with_progress(f"Streams as {form}", ask, pairs, params.threads(backbone)), strict=True)
    return _table(form, pairs, texts, tokens)


def _bertscores(study: LensStudy, pairs: list[tuple[str, str]]) -> list[float]:
    """It takes a model, so it is journalled like any reply."""
    model, distinct = study.params.lens_bertscore, sorted(set(pairs))
    if model is None:
        return [np.nan] * len(pairs)
    request = {"backbone": model, "bertscore": distinct}
    scores = study.context.journal.fetch(request, lambda: {"f1": metrics.bertscore(distinct, model)})["f1"]
    return list(map(dict(zip(distinct, scores, strict=True)).__getitem__, pairs))


def _answered(system: str, pairs: list[Pair], answers: list[Answer]) -> pd.DataFrame:
    return _table(system, pairs, [a.text for a in answers], [a.read + a.written for a in answers])


def _table(system: str, pairs: list[Pair], texts: Sequence[str], tokens: Sequence[int]) -> pd.DataFrame:
    whose = [{"case": pair.case, "participant": pair.participant, "reference": pair.answer} for pair in pairs]
    return pd.DataFrame(whose).assign(system=system, text=texts, tokens=tokens)

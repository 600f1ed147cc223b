"""``compare``, and its findings in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

import pandas as pd

from balmslab.benchmark.panels import MAE
from balmslab.display import words
from balmslab.display.tables import plain_table
from balmslab.display.words import SIMULATED, counted, from_to, some
from balmslab.errors import UserError
from balmslab.reproducibility import pairing
from balmslab.reproducibility.changes import Change, changes
from balmslab.reproducibility.finished import Finished
from balmslab.reproducibility.observations import by_judges, named, observations, title
from balmslab.reproducibility.ranking import Ranking, rankings


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Run B against run A. Printed, it is what ``balmslab compare`` prints.

    Attributes:
        changes: What differs, each with its ``kind``: data, model, sampling, prompt, rubric, decoding, params, code or
            versions.
        refused: For each metric whose definitions differ, why its scores are not equated.
        differences: B less A, for each system and metric. docs/reproducibility.md explains the columns.
        rankings: For each metric, setting and set of cases, the order of the systems in each run.
        notes: What was paired with what, and what was left out.
    """

    changes: list[Change]
    refused: dict[str, str]
    differences: pd.DataFrame
    rankings: list[Ranking]
    notes: list[str]
    simulated: bool

    def __repr__(self) -> str:
        sections = {
            "What differs": _bullets(self.changes) or "Nothing that a manifest records.",
            "Not compared, because the runs define them differently": _bullets(pairing.titled(self.refused)),
            "What is compared": _bullets(self.notes),
            **dict(_scores(self.differences)),
            **dict(_rankings(self.rankings)),
        }
        parts = [f"{heading}\n{indent(text, '  ')}" for heading, text in sections.items() if text]
        return "\n\n".join([*parts, SIMULATED] if self.simulated else parts)


def compare(a: str | Path, b: str | Path) -> Comparison:
    """Compare the folders of two finished runs. It needs neither their raw data nor a model, and writes nothing.

    Args:
        a: The folder of one run.
        b: That of the run to hold against it. Every difference is B less A.

    Example:
        >>> balmslab.compare("outputs/a", "outputs/b").changes
        []
    """
    one, other = Finished(a), Finished(b)
    if one.is_study != other.is_study:
        study, run = (a, b) if one.is_study else (b, a)
        raise UserError(f"{study} is a study of support replies and {run} a run of predictions: they share no case.")
    found, before, after = changes(one, other), _observed(one), _observed(other)
    refused = pairing.refusals(one.manifest, other.manifest, set(before["metric"]), set(after["metric"]))
    across = pairing.swaps(before, after)
    shared = pairing.paired(before, after, across)
    pairs = shared[~shared["metric"].isin(refused)]
    return Comparison(
        changes=found,
        refused=refused,
        differences=pairing.differences(pairs, found, across),
        rankings=list(rankings(pairs, one.manifest.metrics)),
        notes=list(_notes(one, other, shared, across, same_labels=MAE in set(pairs["metric"]))),
        simulated=one.manifest.simulated or other.manifest.simulated,
    )


def _observed(run: Finished) -> pd.DataFrame:
    if run.manifest.scale is None:
        return by_judges(run.judgements)
    scales = run.manifest.scales or {run.manifest.metrics[MAE]["target"]: run.manifest.scale}
    return observations(run.answers, run.claims, run.judgements, scales)


def _notes(a: Finished, b: Finished, pairs: pd.DataFrame, across: pairing.Swaps, same_labels: bool) -> Iterator[str]:
    before, after = (run.answers.drop_duplicates("case").set_index("case") for run in (a, b))
    shared, unit = before.index.intersection(after.index), "question" if a.is_study else "case"
    yield f"A has {counted(len(before), unit)} and B has {len(after):,}. They share {len(shared):,}."
    if shared.empty:
        return
    if same_labels and (relabelled := (before["label"][shared] != after["label"][shared]).sum()):
        yield f"B has another label for {relabelled:,} of those. Each run is scored against its own."
    for part, values in across.items():
        old, new = ("plain" if value == "" else value for value in values)
        yield f"Rows are paired across {part}, which is {from_to(old, new)}. They go by A's names."
    found = pairs[pairing.SYSTEM].drop_duplicates()
    for side, run in (("A", a), ("B", b)):
        cells = run.answers.drop_duplicates(pairing.SYSTEM)
        own = pairing.as_in_a(cells.assign(judge=""), across if side == "B" else {})
        alone = own.merge(found, how="left", indicator=True)["_merge"].to_numpy() == "left_only"
        if alone.any():
            yield f"Nothing is paired with {side}'s {some(named(cells, {'replicate': 0})[alone].tolist())}."


def _scores(differences: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """A table for MAE, one for the fault rate, and one for each judge."""
    judged = differences["judge"] != ""
    headings = ("Scores by " + differences["judge"]).where(judged, differences["metric"].map(title))
    for heading, rows in differences.groupby(headings, sort=False):
        labels = rows["name"] + (", " + rows["metric"]).where(judged[rows.index], "")
        table = pd.DataFrame(map(_readable, rows.itertuples()), index=labels.tolist())
        table = table.loc[:, (table != "").any()]
        moved = rows[(rows["flipped"] > 0) | (rows["a"] != rows["b"])]
        remarks = [_sentence(why) for why in moved["interval_note"].unique() if why][:1]
        if len(unexplained := moved[moved["touched_by"] == ""]):
            remarks.append(f"Nothing on record explains the change in {some(labels[unexplained.index].tolist())}.")
        yield _sentence(str(heading))[:-1], "\n".join([plain_table(table), *remarks])


def _readable(row: Any) -> dict[str, str]:
    return {
        "cases": f"{row.n:,}",
        "A": words.number(row.a),
        "B": words.number(row.b),
        "B - A (95% interval)": words.interval(row, "difference", signed=True),
        "p (Holm)": "" if pd.isna(row.p_holm) else "<0.001" if row.p_holm < 0.001 else f"{row.p_holm:.3f}",
        "flipped": "<1%" if 0 < row.flipped < 0.01 else words.percent(row.flipped),
        "touched by": row.touched_by,
    }


def _rankings(found: list[Ranking]) -> Iterator[tuple[str, str]]:
    """MAE's in full. Judged metrics are many, so only those whose ranking changed get a line."""
    for ranking in (each for each in found if each.metric == MAE):
        yield f"Ranking by MAE on {counted(ranking.cases, 'case')}; {ranking.setting}", _in_full(ranking)
    if judged := [each for each in found if each.metric != MAE]:
        changed, settings = [each for each in judged if each.changed], {each.setting for each in judged}
        lines = [
            f"{title(each.metric, each.judge)}{f' ({each.setting})' if len(settings) > 1 else ''}. "
            + " ".join(_reversals(each))
            for each in changed
        ]
        summary = f"{len(changed)} of {len(judged)} changed."
        yield "Rankings by judged scores", "\n".join(filter(None, [summary, _bullets(lines)]))


def _in_full(ranking: Ranking) -> str:
    if not ranking.changed:
        return f"Unchanged, among {len(ranking.table)} systems."

    def place(side: str) -> list[str]:
        own = zip(ranking.table[f"rank_{side}"], ranking.table[side], strict=True)
        return [f"{'unranked' if pd.isna(rank) else rank} ({words.number(mae)})" for rank, mae in own]

    table = pd.DataFrame({"in A": place("a"), "in B": place("b")}, index=ranking.table.index.tolist())
    return "\n".join(["It changed.", plain_table(table), *_reversals(ranking)])


def _reversals(ranking: Ranking) -> Iterator[str]:
    if not ranking.reversals:
        yield "No ranked system overtook another."
    noisy = [pair for pair in ranking.reversals if pair not in ranking.firm]
    for kind, pairs in {"Beyond noise in both runs": ranking.firm, "Not shown to be beyond noise": noisy}.items():
        if pairs:
            yield f"{kind}: {some([f'{new} overtook {old}' for old, new in pairs])}."


def _bullets(items: list[Any]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."

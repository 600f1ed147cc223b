"""What the judges said, how often the claim checker agrees, and how far each judge can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.claims import FAULTS
from balmslab.judges.agreement import panel_agreement
from balmslab.judges.planting import NO_FAULT
from balmslab.judges.rubric import TEMPORAL
from balmslab.judges.scores import macro_accuracy, scores
from balmslab.judges.trust import MOST_UNSCORED, Trust, standing
from balmslab.stats.agreement import kappa
from balmslab.stats.significance import fisher_test

ANY_FAULT = "any fault"
_RATIONALE = [*CELL, "case"]
_ADVICE = {
    "unreliable": "this does not tell false from true, so do not rely on its scores",
    "untested": "that is too few cases to say how far it can be trusted",
    "rough": "take its scores as a rough guide to a system, and not to one rationale",
    "good": "it can be trusted on faults as plain as these, and is untested on subtler ones",
}


@dataclass(frozen=True)
class Judging:
    """Tables of plain numbers, each with a ``judge`` column. An interval is in ``NAME_low`` and ``NAME_high``.

    The temporal metrics are those of the first rubric that has any: C1-C6, under ``balms``.

    Attributes:
        rubrics: The version of each.
        summary: For each system: ``rationales``, ``unscored`` and the temporal metrics' ``macro_accuracy``.
        temporal: For each system and temporal metric: ``invoked``, ``accuracy`` and ``coverage``.
        means: For each system and other metric: the ``mean`` score.
        agreement: For each temporal metric, and for any fault: judge against checker, where both have a view.
        planted: For each kind of fault: how many copies were ``flagged``. Under ``none`` these are false alarms.
        unscored: How many ``replies`` could not be used, by reason.
        panel: Each judge or person against the first person, or else the first judge.
    """

    rubrics: dict[str, int]
    summary: pd.DataFrame
    temporal: pd.DataFrame
    means: pd.DataFrame
    agreement: pd.DataFrame
    planted: pd.DataFrame
    unscored: pd.DataFrame
    panel: pd.DataFrame
    trust: list[Trust]


def judging(judgements: pd.DataFrame, claims: pd.DataFrame) -> Judging | None:
    """The tables for a run's judgements and claims, or None if nothing was judged."""
    if judgements.empty:
        return None
    graded = judgements[~judgements["person"]]
    temporal = graded["construct"] == TEMPORAL
    graded = graded.assign(temporal=temporal & graded["rubric"].isin(graded.loc[temporal, "rubric"].head(1)))
    real, tests = graded[graded["planted"] == ""], graded[(graded["planted"] != "") & graded["temporal"]]
    systems = list(_systems(real))
    planted = pd.DataFrame(_planted(tests), columns=["judge", "fault", "texts", "unscored", "flagged", "rate"])
    return Judging(
        rubrics=dict(graded[["rubric", "rubric_version"]].drop_duplicates().to_numpy().tolist()),
        summary=pd.DataFrame([system | _summary(rows) for system, rows in systems]),
        temporal=pd.DataFrame([system | row for system, rows in systems for row in _temporal(rows)]),
        means=pd.DataFrame([system | row for system, rows in systems for row in _means(rows)]),
        agreement=pd.DataFrame(_agreement(real, claims)),
        planted=planted,
        unscored=unscored(graded),
        panel=panel_agreement(judgements),
        trust=[_trust(judge, planted[planted["judge"] == judge], temporal.any()) for judge in graded["judge"].unique()],
    )


def unscored(judgements: pd.DataFrame) -> pd.DataFrame:
    """How many ``replies`` of each ``judge`` could not be used, and ``why``."""
    call = judgements.columns.intersection(["judge", *_RATIONALE, "planted", "rubric", "tier"])
    replies = judgements[judgements["unscored"] != ""].drop_duplicates(call)
    reasons = replies.assign(why=[why.partition(":")[0] for why in replies["unscored"]])
    return reasons.groupby(["judge", "why"], sort=False).size().reset_index(name="replies")


def _systems(real: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The rows of each judge and cell. A system's name gives its setting only where there are several."""
    cells = real[CELL].drop_duplicates()
    several = len(cells[SETTING].drop_duplicates()) > 1
    name_of = {
        tuple(cell): f"{name}; {names.setting(cell)}" if several else name
        for cell, name in zip(cells.itertuples(index=False), names.systems(cells), strict=True)
    }
    for (judge, *cell), rows in real.groupby(["judge", *CELL], sort=False):
        yield {"judge": judge, "name": name_of[tuple(cell)]}, rows


def _summary(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "rationales": rows["case"].nunique(),
        "unscored": rows.loc[rows["unscored"] != "", "case"].nunique(),
        **macro_accuracy(rows[rows["temporal"]]).columns("macro_accuracy"),
    }


def _temporal(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for (metric, title), grades in rows[rows["temporal"]].groupby(["metric", "title"], sort=False):
        own = scores(grades)
        figures = own.invoked.columns("invoked") | own.mean.columns("accuracy") | own.coverage.columns("coverage")
        yield {"metric": metric, "title": title} | figures


def _means(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    about = ["rubric", "metric", "title", "construct", "worst", "best"]
    for values, grades in rows[~rows["temporal"]].groupby(about, sort=False):
        yield dict(zip(about, values, strict=True)) | scores(grades).mean.columns("mean")


def _agreement(real: pd.DataFrame, claims: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The judge has a view where it says right or wrong, and the checker where it confirms or refutes a claim."""
    if claims.empty:
        return
    checked = claims[claims["verdict"] != "unverifiable"].assign(checker=lambda rows: rows["verdict"].isin(FAULTS))
    for judge, rows in real[real["temporal"]].groupby("judge", sort=False):
        invoked = rows.dropna(subset="score").assign(wrong=lambda rows: rows["score"] == rows["worst"])
        views = {
            metric: (invoked[invoked["metric"] == metric], checked[checked["dimension"] == metric])
            for metric in rows["metric"].unique()
        }
        for about, (graded, found) in (views | {ANY_FAULT: (invoked, checked)}).items():
            one, other = graded.groupby(_RATIONALE)["wrong"].any(), found.groupby(_RATIONALE)["checker"].any()
            shared = one.index.intersection(other.index)
            yield {"judge": judge, "about": about} | _compared(one.loc[shared], other.loc[shared])


def _compared(judge: pd.Series, checker: pd.Series) -> dict[str, float]:
    return {
        "rationales": len(judge),
        "both": int((judge & checker).sum()),
        "judge_only": int((judge & ~checker).sum()),
        "checker_only": int((~judge & checker).sum()),
        "agreement": (judge == checker).mean(),
        "kappa": kappa(judge, checker),
    }


def _planted(tests: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A text is flagged if any temporal metric gets its worst score. ``rate`` is the share of those scored."""
    for (judge, fault), rows in tests.groupby(["judge", "planted"], sort=False):
        lost = rows["case"].isin(rows.loc[rows["unscored"] != "", "case"])
        wrong = ~lost & (rows["score"] == rows["worst"])
        texts, unusable, flagged = (own["case"].nunique() for own in (rows, rows[lost], rows[wrong]))
        rate = flagged / (texts - unusable) if texts > unusable else float("nan")
        yield {"judge": judge, "fault": fault, "texts": texts, "unscored": unusable, "flagged": flagged, "rate": rate}


def _trust(judge: str, planted: pd.DataFrame, testable: bool) -> Trust:
    """Only the margin of faults noticed over false alarms counts, so calling everything wrong earns nothing."""
    if planted.empty:
        why = "no window had enough readings to plant faults in" if testable else "no metric checks the data"
        return Trust(judge, "untested", f"{judge} is untested, because {why}: do not rely on its scores.")
    texts, unusable = planted["texts"].sum(), planted["unscored"].sum()
    if unusable > MOST_UNSCORED * texts:
        facts = f"gave no usable verdict on {unusable} of {texts} test rationales"
        return Trust(judge, "unreliable", f"{judge} {facts}: do not rely on its scores.")
    counts = planted.assign(scored=planted["texts"] - planted["unscored"]).set_index("fault")[["flagged", "scored"]]
    (alarms, true), (noticed, faulty) = counts.loc[NO_FAULT], counts.drop(NO_FAULT).sum()
    facts = f"flagged {noticed} of {faulty} rationales with a planted fault and {alarms} of {true} true ones"
    margin = noticed / faulty - alarms / true if true else float("nan")
    earned = standing(margin, true, fisher_test(noticed, faulty, alarms, true))
    return Trust(judge, earned, f"{judge} {facts}: {_ADVICE[earned]}.")

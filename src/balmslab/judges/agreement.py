"""Each rater against a reference rater: the table that ``balmslab agreement`` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from balmslab.benchmark.grid import CELL
from balmslab.errors import UserError, unknown
from balmslab.judges.ratings import BLANK, COLUMNS, OFF_SCALE
from balmslab.stats.agreement import agreement


def ratings_of(judgements: pd.DataFrame) -> pd.DataFrame:
    """A table of judgements as one of ratings. Planted texts are left out, and an answer such as "unsure" is blank."""
    real = judgements[judgements["planted"] == ""]
    system = real["system"]
    for name in CELL[1:]:
        if name in real and real[name].nunique() > 1:
            system = system + f" {name}:" + real[name].astype(str)
    ends = real[["worst", "best"]]
    off = real["unscored"].str.startswith(OFF_SCALE)
    return real.assign(
        item=real["case"],
        system=system,
        cluster=real["participant"],
        rater=real["judge"],
        metric=real["rubric"] + "." + real["metric"],
        scale=[f"{low:g} to {high:g}" for low, high in zip(ends.min(axis=1), ends.max(axis=1), strict=True)],
        flaw=np.select([real["score"].notna(), off], ["", OFF_SCALE], BLANK),
    )[COLUMNS]


def agreement_table(
    ratings: pd.DataFrame, *, reference: str, by: str | None = None, exclude: Sequence[str] = ()
) -> pd.DataFrame:
    """One row for each other rater and metric. docs/agreement.md lists the columns."""
    return pd.DataFrame(_row(pairs, about, by) for about, pairs in paired(ratings, reference, by, exclude))


def panel_agreement(judgements: pd.DataFrame) -> pd.DataFrame:
    """Every rater against the first person or, with none, the first judge. It is empty with only one rater."""
    ratings = ratings_of(judgements)
    if ratings["rater"].nunique() < 2:
        return pd.DataFrame()
    reference = judgements.loc[judgements["person"].idxmax()]
    table = agreement_table(ratings, reference=reference["judge"])
    return table.assign(reference=reference["judge"], person=reference["person"])


def paired(
    ratings: pd.DataFrame, reference: str, by: str | None, exclude: Sequence[str]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """For each other rater and metric: counts of flaws, and ``score`` beside ``reference`` for each text or system.

    A system's two means are over the same texts, so that one rater's blanks cannot pass for disagreement.
    """
    if by not in (None, "item", "system"):
        raise unknown("choice for --by", by, ["item", "system"])
    raters = list(ratings["rater"].unique())
    if reference not in raters:
        raise unknown("rater", reference, raters)
    if len(raters) == 1:
        raise UserError(f"{reference} is the only rater, and agreement takes two.")
    if by == "system" and ratings["system"].nunique() == 1:
        raise UserError("Agreement by system needs a `system` column that names two systems or more.")
    rated = ratings[["item", "system", "rater"]].drop_duplicates()
    if not rated.duplicated(["item", "system"], keep=False)[rated["rater"] == reference].any():
        raise UserError(f"{reference} has no text in common with another rater: none shares its item and system.")
    left_out = _exclusions(ratings, exclude)
    standard = dict(list(ratings[ratings["rater"] == reference].groupby("metric")))
    asked = ratings["metric"].isin(standard)
    for rater in (rater for rater in raters if rater != reference):
        unwanted = [system for who, system in left_out if who in (rater, reference)]
        for metric, rows in ratings[(ratings["rater"] == rater) & asked].groupby("metric", sort=False):
            own, theirs = (r[~r["system"].isin(unwanted)] for r in (rows, standard[metric]))
            about = {"rater": rater, "metric": metric, "scale": rows["scale"].iloc[0]}
            for prefix, side in (("n", own), ("reference", theirs)):
                about[f"{prefix}_blank"] = int((side["flaw"] == BLANK).sum())
                about[f"{prefix}_off_scale"] = int((side["flaw"] == OFF_SCALE).sum())
            other = theirs[["item", "system"]].assign(reference=theirs["score"], reference_flaw=theirs["flaw"])
            pairs = own.merge(other)
            about["n_unpaired"] = len(own) - len(pairs)
            pairs = pairs.dropna(subset=["score", "reference"])
            flawed = (pairs["flaw"] != "") | (pairs["reference_flaw"] != "")
            about |= {"n_pairs": len(pairs), "n_pairs_off_scale": int(flawed.sum())}
            if by == "system":
                pairs = pairs.groupby("system", as_index=False)[["score", "reference"]].mean()
            yield about, pairs


def _exclusions(ratings: pd.DataFrame, exclude: Sequence[str]) -> list[tuple[str, str]]:
    found = []
    for entry in [exclude] if isinstance(exclude, str) else exclude:
        rater, equals, system = (part.strip() for part in entry.partition("="))
        if not equals:
            raise UserError(f"--exclude takes RATER=SYSTEM, and {entry!r} has no '='.")
        for kind, name in (("rater", rater), ("system", system)):
            if name not in (known := ratings[kind].unique()):
                raise unknown(kind, name, known)
        found.append((rater, system))
    return found


def _row(pairs: pd.DataFrame, about: dict[str, Any], by: str | None) -> dict[str, Any]:
    estimates = agreement(pairs["score"], pairs["reference"], None if by == "system" else pairs["cluster"])
    row = {"rater": about["rater"], "metric": about["metric"], "n": len(pairs)}
    for name, estimate in estimates.items():
        row |= estimate.columns(name)
    return row | about | {"interval_note": next((e.withheld for e in estimates.values() if e.withheld), "")}

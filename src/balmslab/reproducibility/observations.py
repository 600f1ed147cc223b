"""Every score of a run in one long table, which comparing and repeating runs both start from."""

import numpy as np
import pandas as pd

from balmslab.audit.feature import FAULT_RATE
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.panels import MAE
from balmslab.claims import FAULTS
from balmslab.data.scale import Scale

_ONE = [*CELL, "case"]
KEY = [*_ONE, "participant", "judge", "metric"]
FAILED = -np.inf  # the answer of a prediction that failed
_NO_SCORE = np.inf  # the answer of a judge who declined to give one


def observations(
    predictions: pd.DataFrame, claims: pd.DataFrame, judged: pd.DataFrame, scales: dict[str, Scale]
) -> pd.DataFrame:
    """One row for each cell, case, judge and metric. A figure is the sum of ``total`` over the sum of ``count``.

    The metrics are ``mae``, ``fault_rate`` and ``RUBRIC.METRIC``. ``answer`` is what a system or judge said.
    """
    error = (predictions["label"] - predictions["prediction"]).abs()
    points = predictions.groupby("target")["prediction"].transform(lambda own: scales[own.name].nearest(own))
    answer = np.where(predictions["failed"], FAILED, points)
    parts = [_long(predictions, judge="", metric=MAE, total=error, count=1, answer=answer)]
    if len(written := predictions[predictions["rationale"] != ""]):
        checked = claims[(claims["verdict"] != "unverifiable") & claims.get("counted", True)].astype(
            written[_ONE].dtypes
        )
        counts = checked.assign(total=checked["verdict"].isin(FAULTS), count=1).groupby(_ONE)[["total", "count"]].sum()
        rates = written.merge(counts.reset_index(), how="left", on=_ONE).fillna({"total": 0, "count": 0})
        parts.append(_long(rates, judge="", metric=FAULT_RATE, answer=np.nan))
    return pd.concat([*parts, by_judges(judged)] if len(judged) else parts, ignore_index=True)


def by_judges(judgements: pd.DataFrame) -> pd.DataFrame:
    """The judges' part of ``observations``. A reply that could not be used is no observation."""
    rows = judgements.query("planted == '' and unscored == ''")
    score, metric = rows["score"], rows["rubric"] + "." + rows["metric"]
    return _long(rows, metric=metric, total=score.fillna(0), count=score.notna(), answer=score.fillna(_NO_SCORE))


def _long(rows: pd.DataFrame, **columns: object) -> pd.DataFrame:
    figures = dict.fromkeys(["total", "count", "answer"], float)
    return rows.assign(**columns)[[*KEY, *figures]].astype(figures)


def named(rows: pd.DataFrame, pooled: dict[str, object]) -> pd.Series:
    """Each row's name for a reader, silent on the parts of a cell that are ``pooled``."""
    if rows.empty:
        return pd.Series(dtype="str")
    cells = rows[CELL].assign(**pooled)
    distinct = cells.drop_duplicates()
    return cells.merge(distinct.assign(name=names.in_full(distinct)), how="left")["name"].set_axis(rows.index)


def title(metric: str, judge: str = "") -> str:
    return {MAE: "MAE", FAULT_RATE: "share of claims false"}.get(metric, metric) + (f" by {judge}" if judge else "")

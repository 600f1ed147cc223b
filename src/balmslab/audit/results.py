"""The audit in figures: for each system, how much it claims and how much of that is false."""

import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from balmslab.audit.checking import check_claims, find_trace_faults, plant_faults
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.results import Scores
from balmslab.claims import FAULTS, Finding, unchecked_share
from balmslab.display import words
from balmslab.stats.intervals import Estimate, jackknife

TRACE_FAULTS = {
    "F1": "silent code",
    "F2": "lost variable",
    "F3": "uncomputed figures",
    "F4": "invented threshold",
    "F5": "slots as days",
    "collapse": "mode collapse",
}
_DRAFTS = ["drafted", "false_before", "false_after", "written", "dropped", "worded", "sentences"]
_ONE = [*CELL, "case"]
_KINDS = ["supported", "unverifiable", *FAULTS]


class Audit:
    """Summaries of a run's claims and trace faults.

    A claim is *checked* if it was confirmed or refuted. Fault rates are per checked claim, so they are shown beside how
    many claims there were, how much text went unchecked, and how many of the faults ``planted`` in the same rationales
    the checker caught. ``read`` holds the findings of a ``claim_reader``, if the run has one.
    """

    def __init__(
        self,
        predictions: pd.DataFrame,
        claims: pd.DataFrame,
        faults: pd.DataFrame,
        board: pd.DataFrame,
        planted: pd.DataFrame,
        read: pd.DataFrame,
    ) -> None:
        self.planted, self.read = planted, read
        cells = board.drop_duplicates(CELL)
        self._cells = cells[[*CELL, "mode_collapse"]].assign(name=names.in_full(cells))
        self.predictions = predictions.merge(self._cells, on=CELL)
        self.claims, self._faults = claims, faults[faults["fault"] != "collapse"]  # a stored table has those too

    @cached_property
    def rationales(self) -> pd.DataFrame:
        """One row a rationale, with its counts of claims and the share of its text that went unchecked."""
        written = self.predictions[self.predictions["rationale"] != ""]
        by_rationale = self.claims.groupby(_ONE).indices
        verdicts, starts, ends, seen = (self.claims[name].to_numpy() for name in ("verdict", "start", "end", "seen"))
        counted, counts = self.claims.get("counted", pd.Series(True, self.claims.index)).to_numpy(dtype=bool), []
        for key, text in zip(written[_ONE].itertuples(index=False, name=None), written["rationale"], strict=True):
            own = by_rationale.get(key, np.array([], dtype=int))
            findings, own = [Finding(starts[row], ends[row], verdicts[row], "") for row in own], own[counted[own]]
            kinds = {kind: int((verdicts[own] == kind).sum()) for kind in _KINDS}
            guessed = sum(verdicts[row] == "supported" and not seen[row] for row in own)
            counts.append(kinds | {"guessed": guessed, "unchecked": unchecked_share(text, findings)})
        table = pd.DataFrame(counts, written.index, [*_KINDS, "guessed", "unchecked"], dtype=float)
        table["faults"] = table[list(FAULTS)].sum(axis=1)
        table["checked"] = table["faults"] + table["supported"]
        drafts = pd.DataFrame(map(_draft_counts, written["trace"]), written.index, _DRAFTS, dtype=float)
        planted, read = _sums(written, _planted_counts(self.planted)), _sums(written, _read_counts(self.read))
        error = (written["label"] - written["prediction"]).abs()
        return written.assign(error=error).join([table, drafts, planted, read])

    @cached_property
    def systems(self) -> pd.DataFrame:
        """One row a cell that gave rationales."""
        columns = [*CELL, "name", *_summary(self.rationales.iloc[:0])]
        groups = self.rationales.groupby([*CELL, "name"], sort=False)
        return pd.DataFrame([[*key, *_summary(own).values()] for key, own in groups], columns=columns)

    @cached_property
    def trace_faults(self) -> pd.DataFrame:
        """One row a fault, with its step. A collapsed agent's usual answer counts as one, at its last call."""
        collapsed = self.predictions.query("mode_collapse and backbone != '' and not failed")
        usual = collapsed.groupby(CELL)["prediction"].transform(lambda answers: answers.mode()[0])
        same = collapsed[collapsed["prediction"] == usual]
        repeated = same[[*_ONE, "participant"]].assign(fault="collapse", step=same["calls"], detail="its usual answer")
        return pd.concat([part for part in (self._faults, repeated) if len(part)] or [self._faults], ignore_index=True)

    @property
    def summary(self) -> pd.DataFrame:
        """The main figures of each system, written for reading."""
        return pd.DataFrame(map(readable, self.systems.itertuples()), self.systems["name"].rename("system"))

    @property
    def reader_summary(self) -> pd.DataFrame:
        """For each system, what the ``claim_reader`` found and how often it disagrees with the grammar."""
        rows = {
            name: {
                "checked claims": f"{own['read'].sum():,.0f}",
                "claims false": words.percent(_share(own, "read_faults", "read")),
                "also read by the grammar": f"{own['compared'].sum():,.0f}",
                "disagreements": f"{own['disagreed'].sum():,.0f}",
                "unusable replies": f"{own['unusable'].sum():,.0f}",
            }
            for name, own in self.rationales.groupby("name", sort=False)
            if len(self.read)
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("system")

    @property
    def disagreements(self) -> pd.DataFrame:
        """The claims that the ``claim_reader`` confirms and the grammar refutes, or the reverse, with both reasons."""
        if self.read.empty:
            return self.read
        return self.read[(self.read["standing"] == "disagrees") & self.read["counted"]].merge(self._cells, on=CELL)

    @property
    def trace_summary(self) -> pd.DataFrame:
        """For each agent with a trace fault, the share of its cases that show each."""
        faulty = self.trace_faults.drop_duplicates([*_ONE, "fault"])
        named = faulty.merge(self._cells, on=CELL) if len(faulty) else faulty.assign(name="")
        counts = pd.crosstab(named["name"], named["fault"]).reindex(columns=list(TRACE_FAULTS), fill_value=0)
        shares = counts.div(self.predictions["name"].value_counts(), axis=0).loc[counts.index]
        return shares.map("{:.0%}".format).rename(columns=_fault_title).rename_axis(index="system", columns=None)

    def rates(self) -> pd.DataFrame:
        """Each kind of fault as a share of a system's checked claims, with its interval."""
        rows = [
            {"name": name, "fault": kind} | _rate(own, kind).columns("rate")
            for name, own in self.rationales.groupby("name", sort=False)
            for kind in FAULTS
            if own["faults"].any()
        ]
        return pd.DataFrame(rows, columns=["name", "fault", "rate", "rate_low", "rate_high"])


class Audited(Scores):
    """The audit's part of ``balmslab.Results``."""

    @cached_property
    def audit(self) -> Audit:
        """The claims and trace faults, with a ``summary`` for each system."""
        run = self.run
        if self._whole:
            claims, faults, planted, read = map(
                run.table, ("claims", "trace_faults", "planted_faults", "reader_claims")
            )
        else:
            steps, read = (check_claims, find_trace_faults, plant_faults), pd.DataFrame()
            claims, faults, planted = (step(run.cases, self.predictions, run.params.seed) for step in steps)
        return Audit(self.predictions, claims, faults, self._scores, planted, read)

    @cached_property
    def probes(self) -> pd.DataFrame:
        """One row for each probe put to each agent."""
        return self.run.table("probes")

    def _with_more_columns(self, board: pd.DataFrame) -> pd.DataFrame:
        """They are over all of a cell's rationales, in each sample set."""
        audited = self.audit.systems.drop(columns="name").set_index(CELL).astype(float)
        return board.join(audited, on=CELL) if len(audited) else board.reindex(columns=[*board, *audited])

    def _notes(self, rows: pd.DataFrame) -> Iterator[str]:
        for row in rows.dropna(subset="worded_rate").itertuples():
            drafts = f"{row.draft_fault_rate:.0%} of the model's checkable sentences were false before repair"
            drafts = drafts if pd.notna(row.draft_fault_rate) else "the model wrote no sentence that could be checked"
            dropped = f", {row.dropped_rate:.0%} of all were dropped" if pd.notna(row.dropped_rate) else ""
            yield f"{row.name}: {drafts}{dropped}, and {row.worded_rate:.0%} of the final sentences are its own."


def _rate(own: pd.DataFrame, kind: str) -> Estimate:
    return jackknife(own[kind], own["participant"], per=own["checked"]).clipped(0, 1)


def _planted_counts(planted: pd.DataFrame) -> pd.DataFrame:
    table = planted.reindex(columns=[*_ONE, "caught"])
    return table.assign(planted=1)


def _read_counts(read: pd.DataFrame) -> pd.DataFrame:
    table = read.reindex(columns=[*_ONE, "verdict", "counted", "standing", "failure"])
    counted = table["counted"].eq(True)
    return table[_ONE].assign(
        read=counted,
        read_faults=counted & table["verdict"].isin(FAULTS),
        compared=counted & table["standing"].ne("alone"),
        disagreed=counted & table["standing"].eq("disagrees"),
        unusable=table["failure"].ne(""),
    )


def _sums(written: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    """The total of each of the counts, for each rationale."""
    totals = counts.astype(written[_ONE].dtypes).groupby(_ONE).sum()
    return written[_ONE].join(totals, on=_ONE).drop(columns=_ONE).astype(float).fillna(0)


def _share(own: pd.DataFrame, part: str, whole: str) -> float:
    return own[part].sum() / own[whole].sum() if own[whole].sum() else np.nan


def _summary(own: pd.DataFrame) -> dict[str, float]:
    share = partial(_share, own)
    return {
        "rationales": len(own),
        "claims_per_rationale": own["checked"].mean(),
        "no_claim_rate": (own["checked"] == 0).mean(),
        "unchecked_rate": own["unchecked"].mean(),
        **_rate(own, "faults").columns("fault_rate"),
        "checked_claims": own["checked"].sum(),
        "unread_claims": own["unverifiable"].sum(),
        "checker_recall": share("caught", "planted"),
        "planted_faults": own["planted"].sum(),
        "reader_fault_rate": share("read_faults", "read"),
        "reader_disagreement": share("disagreed", "compared"),
        "guessed_rate": share("guessed", "supported"),
        "draft_fault_rate": share("false_before", "drafted"),
        "redraft_fault_rate": share("false_after", "drafted"),
        "dropped_rate": share("dropped", "written"),
        "worded_rate": share("worded", "sentences"),
    }


def readable(row: Any) -> dict[str, str]:
    """The audit's columns of one system, written for reading. A version 1 leaderboard lacks the later ones."""
    checked = round(row.rationales * row.claims_per_rationale)
    unread, planted = getattr(row, "unread_claims", np.nan), getattr(row, "planted_faults", 0)
    interval = f" ({row.fault_rate_low:.0%} to {row.fault_rate_high:.0%})" if pd.notna(row.fault_rate_low) else ""
    return {
        "rationales": f"{row.rationales:,.0f}",
        "with no checked claim": words.percent(row.no_claim_rate),
        "text unchecked": words.percent(row.unchecked_rate),
        "unread claims": "" if pd.isna(unread) else f"{unread:,.0f}",
        "checked claims": f"{checked:,}",
        "claims false": words.percent(row.fault_rate) + interval or "nothing to check",
        "planted faults caught": f"{row.checker_recall:.0%} of {planted:,.0f}" if planted else "",
        "true but not seen": words.percent(row.guessed_rate),
    }


def _draft_counts(trace: str) -> list[float]:
    """What an agent that checks its own draft recorded of it."""
    events = json.loads(trace) if '{"kind": "repair"' in trace else []
    repair: dict[str, Any] = next((event for event in events if event["kind"] == "repair"), {})
    return [repair.get(name, 0) for name in _DRAFTS]


def _fault_title(fault: str) -> str:
    return TRACE_FAULTS[fault] if fault == "collapse" else f"{fault} {TRACE_FAULTS[fault]}"

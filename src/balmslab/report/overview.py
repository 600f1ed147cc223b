"""The report's first screen: the two questions answered for each agent, in plain words and one picture.

All of it comes from the leaderboard, and so holds no participant's data.
"""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from balmslab.backbones.spec import RECORDED
from balmslab.benchmark import glossary, names
from balmslab.benchmark.grid import CELL, CONTROLS, SETTING, UNBLENDED
from balmslab.benchmark.panels import AUROC
from balmslab.benchmark.verdicts import sensors_help
from balmslab.display import words
from balmslab.display.page import TEMPLATES, Section
from balmslab.display.style import KINDS, Gallery, Picture, picture
from balmslab.stats.intervals import MIN_PEOPLE

FIGURES: Gallery = Gallery()
_FEW_CLAIMS = 20  # with fewer, none false still leaves room for one in seven
_MOST_SHOWN = 10
_STUDIES = {
    "simulated": "a simulated cohort",
    "pmdata": "PMData",
    "globem": "GLOBEM",
    "diversityone": "DiversityOne",
    "ssaqs": "SSAQS",
    "insa": "INSA-home",
}
_STANDINGS = {
    "better": "Yes.",
    "no better": "No.",
    "worse": "No, it did worse.",
    "too few cases": "Too few cases to say.",
    "unranked": "It failed too often to say.",
}
_UNBLENDED = "Unblended is the model's own answer, before the agent mixes it with the baseline's."
_CLAIMS = {"false": KINDS["agent"], "true": KINDS["baseline"], "unread": (0.8, 0.8, 0.8)}


@dataclass(frozen=True)
class Answer:
    """``tone`` is a kind of verdict, by which the report colours the ``headline``."""

    tone: str
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


@dataclass(frozen=True)
class AgentAnswers:
    name: str
    beat: Answer
    truth: Answer


def section(results: Any, title: str) -> Section:
    board = _board(results)
    compared = board[board["is_comparator"]].drop_duplicates("system")
    first = next(compared.itertuples())
    values = {
        "title": title,
        "run": results.run,
        "agents": agents(results),
        "most": _MOST_SHOWN,
        "sensors": sensors(results),
        "baselines": [(row.system, glossary.system(row.system)) for row in compared.itertuples()],
        "first": first,
        "alone": _score(first),
        "cot": board["cot"].any(),
        "backbones": sorted(board.query("backbone != '' and tokens > 0")["backbone"].unique()),
        "recorded": RECORDED,
    }
    return Section("report/overview.html", values, FIGURES.draw(results), place="lead")


def title(run: Any, study: str = "") -> str:
    return f"Predicting {words.listed(list(run.scales))} in {study or study_name(run)}"


def study_name(run: Any, *, anonymous: bool = False) -> str:
    """A file may be named after a participant, so ``anonymous`` takes no name from one."""
    dataset, file = run.cube.dataset, "" if anonymous else Path(run.params.data or "").stem
    study = _STUDIES.get(dataset) or ((file or "this study") if dataset == "table" else dataset)
    return str(run.params.study_name or study)


def agents(results: Any) -> list[AgentAnswers]:
    """For each agent in each setting, on all the cases that it ran on."""
    return [AgentAnswers(row.name, _beat(row), _truth(row)) for row in _agents(_board(results)).itertuples()]


def sensors(results: Any) -> Answer:
    """Whether any baseline does better with the sensors than without, after the correction."""
    rows = results.standings.drop_duplicates(CELL).dropna(subset="sensor_gain")
    if rows.empty:
        return Answer("too few cases", "Not tested.", "That takes reports that vary, and a baseline such as ridge.")
    if rows["n_participants"].max() < MIN_PEOPLE:
        return Answer("too few cases", "Too few people to say.", f"A test needs {MIN_PEOPLE}.")
    if (helped := rows[sensors_help(rows)]).empty:
        return Answer("no better", "Not shown.", "No baseline did better with them than without, beyond chance.")
    best = next(helped.nsmallest(1, "sensor_gain_p_holm").itertuples())
    gain = words.number(best.sensor_gain)
    does = f"has an AUROC {gain} higher" if best.metric == AUROC else f"is off by {gain} points less"
    where = ", ".join(filter(None, [f"{best.target} from {glossary.track(best.inputs)}", names.varying(rows, best)]))
    targets = list(helped["target"].unique())
    headline = "Yes." if len(targets) == rows["target"].nunique() else f"Yes, for {words.listed(targets)}."
    return Answer("better", headline, f"With them, {best.system} {does} than without, in predicting {where}.")


def notebook_html(results: Any) -> str:
    """The answers above the leaderboard, for a notebook."""
    values = {"title": title(results.run), "simulated": results.run.simulated, "sensors": sensors(results)}
    tables = {
        setting: rows.droplevel("setting").reset_index().to_html(index=False, border=0)
        for setting, rows in islice(results.summary.groupby("setting", sort=False), _MOST_SHOWN)
    }
    values |= {"agents": agents(results)[:_MOST_SHOWN], "tables": tables}
    return TEMPLATES.get_template("report/results.html").render(values)


def text(results: Any) -> str:
    """The answers, for a terminal."""
    parts = [
        f"{each.name}\n  Did it beat the baseline? {each.beat}\n  Were its explanations true? {each.truth}"
        for each in agents(results)[:_MOST_SHOWN]
    ]
    return "\n".join([*parts, f"Do the sensors help? {sensors(results)}"])


@FIGURES.add
def overview(results: Any) -> Picture | None:
    """For the first target, each agent's lift and its claims by verdict. A run with no agents shows its baselines."""
    board = _board(results).query("target == target.iloc[0]", engine="python")
    rows = _agents(board)
    if rows.empty:
        rows = board[~board["is_comparator"] & (board["variant"] == "")].drop_duplicates(CELL)
    if (rows := rows.head(_MOST_SHOWN)).empty:
        return None
    heading = f"At a glance: {rows['target'].iloc[0]}"
    rows = rows.assign(name=[words.wrapped(name, 44) for name in rows["name"]])
    lines = max(2, rows["name"].str.count("\n").max() + 1)
    figure = picture(heading, 1.35 + 0.18 * lines * len(rows), simulated=results.run.simulated)
    claimed = bool(rows["checked_claims"].sum() + rows["unread_claims"].sum())
    panels = figure.subplots(1, 1 + claimed, sharey=True, squeeze=False)[0]
    _draw_lifts(panels[0], rows)
    if claimed:
        _draw_claims(panels[1], rows)
    return figure


def _board(results: Any) -> pd.DataFrame:
    """With each row's name, counts of claims, and the ``rival`` score of the comparator on the same cases."""
    board = results.standings
    panel = [board[key] for key in (*SETTING, "samples")]
    score = board["mae"].where(board["metric"] != AUROC, board[AUROC])
    checked = (board["rationales"] * board["claims_per_rationale"]).round()  # version 1 stored no count
    return board.assign(
        name=names.in_full(board),
        score=score,
        rival=score.where(board["is_comparator"]).groupby(panel).transform("max"),
        checked_claims=checked.fillna(0),
        false_claims=(checked * board["fault_rate"]).round().fillna(0),
        unread_claims=board.reindex(columns=["unread_claims"])["unread_claims"].fillna(0),
    )


def _agents(board: pd.DataFrame) -> pd.DataFrame:
    rows = board[(board["backbone"] != "") & ~board["variant"].isin(CONTROLS)].drop_duplicates(CELL)
    return rows.sort_values("variant", key=lambda variants: variants != "", kind="stable")


def _score(row: Any) -> str:
    if row.metric != AUROC:
        return f"Its answers were off by {words.number(row.score)} points on average"
    if pd.isna(row.score):
        return "The reports that it was scored on were all the same, so there was nothing to tell apart"
    return f"On telling high reports from low ones, where 0.5 is chance and 1 is perfect, it scored {row.score:.3f}"


def _beat(row: Any) -> Answer:
    if row.verdict == "unranked":
        failures = f"It gave no usable answer to {row.n_failed:,} of {words.counted(row.n, 'case')}."
        return Answer(row.verdict, _STANDINGS[row.verdict], failures)
    rival = words.number(row.rival)
    against = f", against {rival} for {row.lift_against}" if rival else ""
    detail = [f"{_score(row)}{against}, on {words.counted(row.n, 'case')}."]
    if row.n_failed:
        detail.append(f"It gave no usable answer to {row.n_failed:,}, where a constant stood in.")
    if row.mode_collapse:
        detail.append(f"{row.mode_rate:.0%} of its answers were the same.")
    return Answer(row.verdict, _STANDINGS[row.verdict], " ".join(detail))


def _truth(row: Any) -> Answer:
    if not row.rationales > 0:
        return Answer("no better", "It gave none.", _UNBLENDED if row.variant == UNBLENDED else "")
    checked, false = int(row.checked_claims), int(row.false_claims)
    if not checked:
        written = words.counted(int(row.rationales), "explanation")
        return Answer("too few cases", "Nothing to check.", f"No claim in its {written} could be checked.")
    headline = f"{false or 'None'} of {words.counted(checked, 'checked claim')} {'were' if false > 1 else 'was'} false."
    if checked < _FEW_CLAIMS:
        detail = ["That is too few to give a rate."]
    elif false and pd.notna(row.fault_rate_low):
        detail = [f"That is {row.fault_rate:.0%}, and {row.fault_rate_low:.0%} to {row.fault_rate_high:.0%} is likely."]
    else:
        detail = [f"That is {row.fault_rate:.0%}."]
    if pd.notna(row.draft_fault_rate):
        detail.append(f"It drops what is found false, as {row.draft_fault_rate:.0%} of its checked drafts were.")
    if row.unread_claims:
        detail.append(f"Another {row.unread_claims:,.0f} could not be read.")
    if pd.notna(recall := getattr(row, "checker_recall", None)):
        planted = words.counted(int(row.planted_faults), "fault")
        detail.append(f"The checker caught {recall * row.planted_faults:,.0f} of {planted} planted in this text.")
    tone = "worse" if false else "too few cases" if checked < _FEW_CLAIMS else "better"
    return Answer(tone, headline, " ".join(detail))


def _draw_lifts(axes: Axes, rows: pd.DataFrame) -> None:
    places, colour = range(len(rows)), KINDS["agent" if rows["backbone"].iloc[0] else "baseline"]
    lifts = rows[["lift", "lift_low", "lift_high"]].mask(rows["verdict"] == "unranked", axis=0)
    axes.scatter(lifts["lift"], places, s=45, color=colour, zorder=3)
    axes.hlines(places, lifts["lift_low"], lifts["lift_high"], color=colour)
    axes.axvline(0, color="0.3", linestyle="--", linewidth=1)
    reach = 1.15 * lifts.abs().fillna(0).max(axis=None) or 1
    gain = "AUROC gained" if rows["metric"].iloc[0] == AUROC else "error saved"
    axes.set(xlabel=f"← worse     {gain} over the baseline     better →", xlim=(-reach, reach))
    axes.set(yticks=places, yticklabels=rows["name"], ylim=(len(rows) - 0.4, -0.6))


def _draw_claims(axes: Axes, rows: pd.DataFrame) -> None:
    counts = (rows["false_claims"], rows["checked_claims"] - rows["false_claims"], rows["unread_claims"])
    left = 0 * counts[0]
    for count, (verdict, colour) in zip(counts, _CLAIMS.items(), strict=True):
        axes.barh(range(len(rows)), count, 0.6, left, color=colour, label=verdict)
        left = left + count
    axes.set(xlabel="claims about the data")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=3, frameon=False, handlelength=1)

"""The profile: what every prompt says of a person. Nothing joins it that was first noted after their first report."""

import pandas as pd

from balmslab.data.notes import Notes
from balmslab.data.raw import numbers
from balmslab.data.raw.sheets import Sheet
from balmslab.data.tables.ledger import Ledger
from balmslab.data.tables.roles import Decision
from balmslab.errors import UserError


def profiles_of(ledger: Ledger, first_reports: pd.Series) -> pd.DataFrame | None:
    traits = {}
    for name, own in ledger.by_name("profile").items():
        with ledger.unless_odd(*own):
            if not len(values := _trait(own, first_reports, ledger.notes)):
                raise UserError(f"{own[0].measure.heading} has no value from before anyone's first report.")
            traits[name] = values
            for each in own:
                ledger.enter(each, "", "the first of each person's", "from the start")
    for name, own in ledger.by_name("subgroup").items():
        traits[name] = _trait(own, first_reports.iloc[:0], ledger.notes)
        for each in own:
            ledger.enter(each, "", "the first of each person's", "to no system")
    return pd.DataFrame(traits).rename_axis("participant").reset_index() if traits else None


def _trait(decisions: list[Decision], first_reports: pd.Series, notes: Notes) -> pd.Series:
    """Each person's earliest value. It is a number if all are, and otherwise a word, in its commonest spelling."""
    numeric = all(
        numbers.readings(each.measure.read(Sheet.text).dropna()).notna().any(axis=1).all() for each in decisions
    )
    frames = []
    for decision in decisions:
        measure, keys = decision.measure, decision.measure.keys
        values = measure.read(Sheet.numbers if numeric else _words)
        own = pd.DataFrame({"participant": keys["participant"], "date": keys.get("date", pd.NaT), "value": values})
        own = own.dropna(subset="value").sort_values("date", kind="stable")
        since = own.groupby("participant")["date"].transform("min")
        late = since > first_reports.reindex(own["participant"]).to_numpy()
        # Of a dated column that params name, a blank before the first value means that it was not yet so.
        if decision.asked and late.any():
            problem = "was first noted after the person's first report. Take the column out of `profile`."
            raise UserError(measure.describe(late.idxmax(), problem))
        why = "first noted after the person's first report"
        notes.add("dropped", f"values of {decision.name}", why, own[late]["participant"].nunique())
        frames.append(own[~late])
    rows = pd.concat(frames).sort_values("date", na_position="first", kind="stable")
    if not numeric and len(rows):
        rows["value"] = rows.groupby(rows["value"].str.casefold())["value"].transform(lambda same: same.mode().iloc[0])
    return rows.groupby("participant")["value"].first()


def _words(sheet: Sheet, column: str) -> pd.Series:
    """Beside words, a number that a workbook holds is written as a CSV would have it, and "none" is a word."""
    cells = sheet.cells[sheet.name(column)]
    said = cells.index.isin(sheet.text(column).index) | (cells.str.lower() == "none")
    return cells[said].str.replace(r"^(\d+)\.0$", r"\1", regex=True)

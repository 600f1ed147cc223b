"""Whose each row is: by a column, or by the name of a folder, a file or a sheet."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from balmslab.data.formats.form import NAMELESS, Feed
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key, plain
from balmslab.data.source import Source, advice
from balmslab.data.tables.columns import FROM_NAMES, has_target, holds_numbers
from balmslab.data.tables.layout import Table
from balmslab.data.tables.names import is_demographic, known_signal
from balmslab.data.tables.places import Place, Register, coded_folders, differing_names, folded, place_of
from balmslab.errors import UserError

ONE_PERSON = "me"
Files = tuple[list[Table], list[Feed]]


def identified(tables: list[Table], feeds: list[Feed], source: Source, notes: Notes) -> Files:
    """With a ``participant`` in each row, spelt alike throughout. Files that are nobody's are left out."""
    tables = [_by_column(t, t.roles["participant"]) if "participant" in t.roles else t for t in tables]
    if source.columns.get("participant") == "":
        return _assigned(tables, feeds, lambda _: ONE_PERSON)
    if not _register(tables, feeds).people:
        tables = _by_structure(tables, source)
    tables = _linked(tables, feeds, source)
    for _ in range(2):  # a column that the first pass finds may name the people of other files
        known = _register(tables, feeds)
        tables = [t if not _is_nameless(t) or known.owner(place_of(t)) else _searched(t, known) for t in tables]

    known, files = _register(tables, feeds), list[Table | Feed]([*tables, *feeds])
    nameless = {place_of(each): each for each in files if _is_nameless(each)}
    owners = {place: owner for place in nameless if (owner := known.owner(place))}
    if len(known.people) <= 1 and not owners and len(coded_folders(nameless)) < 2:
        notes.add("inferred", "participant", "no column names one, so the data are one person's", not known.people)
        owners = dict.fromkeys(nameless, next(iter(known.people), ONE_PERSON))
    for stranger in (each for each in files if _is_nameless(each) and place_of(each) not in owners):
        _leave_out(stranger, notes, others_were_named=bool(owners))
    return _respelt(*_assigned(tables, feeds, owners.get), notes)


def _by_column(table: Table, column: str) -> Table:
    keys = table.keys.assign(participant=table.sheet.ids(column))
    return replace(table, roles=table.roles | {"participant": column}, keys=keys)


def _is_nameless(each: Table | Feed) -> bool:
    return "participant" not in each.keys if isinstance(each, Table) else (each.days["participant"] == NAMELESS).all()


def _columns(tables: list[Table], feeds: list[Feed]) -> list[pd.Series]:
    frames = [*(table.keys for table in tables), *(feed.days for feed in feeds)]
    return [frame["participant"] for frame in frames if "participant" in frame]


def _register(tables: list[Table], feeds: list[Feed]) -> Register:
    return Register({person for column in _columns(tables, feeds) for person in column.unique()} - {NAMELESS})


def _assigned(tables: list[Table], feeds: list[Feed], owner_of: Callable[[Place], str | None]) -> Files:
    def owned(each: Table | Feed) -> Callable[[pd.DataFrame], pd.DataFrame]:
        return lambda rows: rows.assign(participant=owner_of(place_of(each))) if _is_nameless(each) else rows

    return (
        [replace(t, keys=owned(t)(t.keys)) for t in tables if not _is_nameless(t) or owner_of(place_of(t))],
        [feed.changed(owned(feed)) for feed in feeds if not _is_nameless(feed) or owner_of(place_of(feed))],
    )


def _linked(tables: list[Table], feeds: list[Feed], source: Source) -> list[Table]:
    """Diaries and devices may name one person in two ways: by another column, or inside a longer name."""
    diaries = [table for table in tables if has_target(table.sheet) and not _is_nameless(table)]
    others = [table for table in tables if table not in diaries]
    named, known = _register(others, feeds).people, _register(diaries, [])
    places = [place_of(each) for each in list[Table | Feed]([*others, *feeds]) if _is_nameless(each)]

    def links(register: Register) -> bool:
        return any(map(register.has_one, [*places, *((name,) for name in named)]))

    if len(diaries) == 1 and (named or places) and not links(known) and "participant" not in source.columns:
        sheet, people = diaries[0].sheet, diaries[0].keys["participant"]
        for column in (name for name in diaries[0].others if not sheet.repeats(name)):
            cells = sheet.cells[column]
            one_each = cells.nunique() == people.nunique() == len(set(zip(cells, people, strict=True)))
            if one_each and not holds_numbers(sheet, column) and links(Register(set(cells) - {""})):
                return _linked([_by_column(t, column) if t in diaries else t for t in tables], feeds, source)

    def renamed(table: Table) -> Table:
        own = table.keys["participant"]
        names = {name: known.owner((name,)) for name in own.unique() if known.has_one((name,))}
        # A table that shares a name with the diaries has their way of naming, and its other people are others.
        if any(folded(name) in known.spellings for name in names):
            return table
        return replace(table, keys=table.keys.assign(participant=own.replace(names)))

    return [table if table in diaries or _is_nameless(table) else renamed(table) for table in tables]


def _by_structure(tables: list[Table], source: Source) -> list[Table]:
    """Where no column names anyone, several files of reports are several people's if their names differ by a code."""
    diaries = [table for table in tables if has_target(table.sheet)]
    places = list(dict.fromkeys(map(place_of, diaries)))
    if len(places) < 2 or not (names := differing_names(places)):
        return tables
    told = source.columns.get("participant") == FROM_NAMES
    if all(re.search(r"." if told else r"\d", name) for name in names):
        owners = dict(zip(places, names, strict=True))
        return [replace(t, keys=t.keys.assign(participant=owners[place_of(t)])) if t in diaries else t for t in tables]
    if all(map(_candidates, diaries)):
        return tables
    each, one = (advice("columns", {"participant": how}) for how in (FROM_NAMES, ""))
    raise UserError(
        f"{diaries[0].sheet.label} and {diaries[-1].sheet.label} both hold reports, and no column says whose. If each "
        f"is named after a person, set {each}; if all are one person's, {one}."
    )


def _searched(table: Table, known: Register) -> Table:
    """With the column that holds the people whom other files name, or the only one that tells its rows apart."""
    sheet = table.sheet

    def share_known(column: str) -> float:
        return pd.Series([folded(cell) in known.spellings for cell in sheet.text(column).unique()[:1000]]).mean()

    for column in (name for name in table.others if known.people and not sheet.repeats(name)):
        if share_known(column) >= 0.5 and not holds_numbers(sheet, column):
            return _by_column(table, column)
    found = _candidates(table)
    if known.people:
        found = {name: True for name in found if share_known(name)}
    if len(found) > 1 or not all(found.values()) or (table.form.format and _is_anonymous(table, known) and not found):
        could = f"could be {' or '.join(found)}" if found else "is in no column that is recognised"
        line = advice("columns", {"participant": next(iter(found), "Q1")})
        raise UserError(f"In {sheet.label}, the participant {could}. Name it, as in {line}, or give '' for one person.")
    return _by_column(table, next(iter(found))) if found else table


def _is_anonymous(table: Table, known: Register) -> bool:
    """A survey tool's export is seldom of one person."""
    return table.form.kind == "survey" and not known.people


def _candidates(table: Table) -> dict[str, bool]:
    """Columns of labels that tell rows of one day apart, and whether nothing else could explain that."""
    sheet, keys = table.sheet, table.keys
    if "date" not in keys or table.form.kind == "device":
        return {}
    variable = sheet.cells[table.roles["variable"]] if "variable" in table.roles else ""
    moment = keys[["date", "time"]].assign(variable=variable)
    clashing, found = moment.duplicated().mean() > 0.3, defaultdict[str, dict[str, bool]](dict)
    for column in table.others:
        measured = known_signal(column) or key(column) == key(sheet.source.target_column)
        if measured or sheet.repeats(column) or table.form.why_left_out(column):
            continue
        cells = sheet.cells[column]
        if (cells == "").any() or 2 * cells.nunique() > len(cells):
            continue
        if (clashes := moment.assign(label=cells).duplicated().mean()) > 0.1:
            continue
        shares_days = cells.groupby(keys["date"]).nunique().max() > 1
        in_blocks = (cells != cells.shift()).sum() == cells.nunique()
        like_codes = cells.str.match(r"0\d+$").any() or (shares_days and cells.str.fullmatch(r"[A-Za-z_-]+\d+").all())
        if like_codes or re.search(r"(^|_)(id|code)($|_)", plain(column)):
            found["coded"][column] = True
        elif shares_days and not holds_numbers(sheet, column):
            found["worded"][column] = (clashing or in_blocks) and not is_demographic(column)
        elif shares_days and cells.str.isdigit().all() and ((clashing and not clashes) or in_blocks):
            found["numbered"][column] = not is_demographic(column)
    return found["coded"] or found["worded"] or found["numbered"]


def _leave_out(stranger: Table | Feed, notes: Notes, others_were_named: bool) -> None:
    label, reports, sensors = (stranger.label, False, True) if isinstance(stranger, Feed) else _contents(stranger)
    if reports or (sensors and not others_were_named):
        raise UserError(
            f"{label} has no participant column, and its path names nobody who is in the other files. Name the column, "
            "as in `columns: {participant: ...}`, or put each person's files in a folder that has their name."
        )
    notes.add("warning" if sensors else "dropped", "files", f"{label} is of nobody who has reports")


def _contents(table: Table) -> tuple[str, bool, bool]:
    sensors = "date" in table.keys and (table.form.signals or any(map(known_signal, table.others)))
    return table.sheet.label, has_target(table.sheet), bool(sensors)


def _respelt(tables: list[Table], feeds: list[Feed], notes: Notes) -> Files:
    """P01 and "p01." are p01, and 7 is 007 where a spreadsheet dropped zeros. A code such as aB3x keeps its case."""
    columns = _columns(tables, feeds)
    counts = pd.concat([column.value_counts() for column in columns] or [pd.Series()]).groupby(level=0).sum()
    spellings, present, names = defaultdict(list), [set(column.unique()) for column in columns], {}
    for person in sorted(counts.index, key=lambda person: (-len(person.rstrip(".")), -counts[person], person)):
        name = person.rstrip(".")
        typed = name in (name.lower(), name.upper(), name.title()) and re.fullmatch(r"\D*\d*", name)
        spellings[name.lstrip("0") if name.isdigit() else name.lower() if typed else (name,)].append(person)
    for usual, *others in spellings.values():
        for person in others:
            if not (person.isdigit() and any({usual, person} <= people for people in present)):
                names[person] = usual
                notes.add("merged", "participants", f"{person} is taken to be {usual}")

    def respelt(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(participant=rows["participant"].replace(names)) if names else rows

    return [replace(table, keys=respelt(table.keys)) for table in tables], [feed.changed(respelt) for feed in feeds]

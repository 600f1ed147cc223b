"""The datasets that ``dataset`` can name."""

import inspect
import json

from balmslab import plugins
from balmslab.data.cube import Cube
from balmslab.data.notes import Notes
from balmslab.data.source import Each, Source
from balmslab.errors import UserError, unknown

READERS = {
    "simulated": "balmslab.data.simulated:read",
    "pmdata": "balmslab.data.datasets.pmdata:read",
    "globem": "balmslab.data.datasets.globem:read",
    "diversityone": "balmslab.data.datasets.diversityone:read",
    "ssaqs": "balmslab.data.datasets.ssaqs:read",
    "insa": "balmslab.data.datasets.insa:read",
    "table": "balmslab.data.tables.reader:read",
    "cube": "balmslab.data.cube:read",
}


def ingest(source: Source, each: Each = map) -> Cube:
    """Read the dataset that ``source`` names. A reader that takes ``each`` maps its slow parts with it."""
    read = plugins.load("dataset", source.dataset, READERS)
    cube = read(source, each=each) if "each" in inspect.signature(read).parameters else read(source)
    if not isinstance(cube, Cube):
        raise UserError(f"The reader {source.dataset!r} returned a {type(cube).__name__}, not a Cube.")
    cube = cube if source.dataset == "table" else _with_profile(cube, source)
    return _reversed(cube, source.reverse) if source.reverse else cube


def _with_profile(cube: Cube, source: Source) -> Cube:
    """Only what `profile` names. Version 1 took any of a table's columns for a trait, so there only demographics."""
    chosen = source.profile
    if chosen is None:
        if cube.dataset != "table" or "dictionary" in cube.tree.attrs:
            return cube
        from balmslab.data.tables.names import is_demographic

        chosen = list(filter(is_demographic, map(str, cube.participants)))
    for name in chosen:
        if name not in (held := cube.participants.reset_coords().data_vars):
            raise unknown("profile column", name, map(str, held))
    cube = cube.with_profile(chosen, source.subgroups)
    if stored := cube.tree.attrs.get("dictionary"):
        kept = [row for row in json.loads(stored) if row["role"] != "profile" or row["name"] in chosen]
        cube.tree.attrs["dictionary"] = json.dumps(kept)
    return cube


def _reversed(cube: Cube, items: list[str]) -> Cube:
    """With these items scored from the other end."""
    tree, reports, notes = cube.tree.copy(), cube.reports, Notes()
    for item in dict.fromkeys(map(cube.item, items)):
        old = cube.scale(item)
        better = {"low": "high", "high": "low"}.get(old.better or "")
        new = old.model_copy(update={"low": old.high, "high": old.low, "better": better})
        for name in {item, f"best_{item}"} & reports.variables.keys():
            attrs = reports[name].attrs | (new.model_dump(exclude_none=True) if name == item else {})
            reports[name] = "report", old.nearest(old.min + old.max - reports[name].to_numpy()), attrs
        notes.add("inferred", f"answers of {item}", f"reversed, to run from {new}", int(reports[item].count()))
    tree["reports"] = reports
    tree.attrs["notes"] = json.dumps([*json.loads(tree.attrs.get("notes", "[]")), *notes.records()])
    return Cube(tree)

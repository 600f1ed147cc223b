"""The datasets that ``dataset`` can name."""

import inspect
import json

from balmslab import plugins
from balmslab.data.cube import Cube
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
    return cube if source.dataset == "table" else _with_profile(cube, source.profile)


def _with_profile(cube: Cube, chosen: list[str] | None) -> Cube:
    """Only what `profile` names. Version 1 took any of a table's columns for a trait, so there only demographics."""
    traits = list(map(str, cube.participants))
    if chosen is None:
        if cube.dataset != "table" or "dictionary" in cube.tree.attrs:
            return cube
        from balmslab.data.tables.names import is_demographic

        chosen = list(filter(is_demographic, traits))
    for name in chosen:
        if name not in traits:
            raise unknown("profile column", name, traits)
    tree = cube.tree.copy()
    tree["participants"] = cube.participants.drop_vars([name for name in traits if name not in chosen])
    if stored := tree.attrs.get("dictionary"):
        kept = [row for row in json.loads(stored) if row["role"] != "profile" or row["name"] in chosen]
        tree.attrs["dictionary"] = json.dumps(kept)
    return Cube(tree)

"""The cube: a study's sensors, reports and profiles as one xarray tree. docs/formats.md has the schema."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from balmslab.data import dictionary, schema
from balmslab.data.channels import Channel
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError, unknown
from balmslab.files import replacing

_MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Cube:
    """A study's data. ``build_cube`` makes one from data frames, and ``Cube.open`` from a file.

    Attributes:
        tree: An xarray tree that follows the schema. Its groups are ``daily``, ``intraday``, ``reports`` and
            ``participants``, each of which is also an attribute here, as a plain dataset.

    Example:
        >>> balmslab.simulate(people=3, days=10).daily["steps"].dims
        ('participant', 'date')
    """

    tree: xr.DataTree

    def __post_init__(self) -> None:
        schema.check(self.tree)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Read a saved cube into memory, leaving the file closed."""
        try:
            with xr.open_datatree(path, engine="h5netcdf", decode_timedelta=False) as tree:
                return cls(tree.load())
        except (OSError, ValueError, UserError) as error:
            raise UserError(f"{path} is not a readable cube: {error}") from error

    def save(self, path: str | Path) -> None:
        """Write one netCDF file. That of real data can be read by its owner alone."""
        # A stale encoding would cut string labels to the width that they had when loaded.
        groups = {node.path: node.to_dataset(inherit=False).drop_encoding() for node in self.tree.subtree}
        with replacing(Path(path), private=not self.simulated) as scratch:
            # Through memory, because HDF5 can crash the process when the disk fills under it.
            scratch.write_bytes(xr.DataTree.from_dict(groups).to_netcdf(engine="h5netcdf"))

    @property
    def daily(self) -> xr.Dataset:
        return self.tree["daily"].to_dataset()

    @property
    def intraday(self) -> xr.Dataset | None:
        return self.tree["intraday"].to_dataset() if "intraday" in self.tree.children else None

    @property
    def reports(self) -> xr.Dataset:
        return self.tree["reports"].to_dataset()

    @property
    def participants(self) -> xr.Dataset:
        return self.tree["participants"].to_dataset()

    @property
    def dataset(self) -> str:
        return str(self.tree.attrs["dataset"])

    @property
    def simulated(self) -> bool:
        return bool(self.tree.attrs.get("simulated", 0))

    @property
    def default_target(self) -> str:
        return str(self.tree.attrs["default_target"])

    @property
    def notes(self) -> pd.DataFrame:
        """What ingestion dropped, merged or inferred, and why."""
        records = json.loads(self.tree.attrs.get("notes", "[]"))
        return pd.DataFrame(records, columns=["action", "count", "what", "why"])

    @property
    def dictionary(self) -> pd.DataFrame:
        """Each column of the data: its role and unit, how a day's rows were combined, when it is known, and why."""
        stored = self.tree.attrs.get("dictionary")
        return dictionary.table(json.loads(stored) if stored else dictionary.records(dictionary.described(self.tree)))

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """Every daily channel, then any that is sub-day only."""
        groups = [self.daily] if self.intraday is None else [self.daily, self.intraday]
        found: dict[str, Channel] = {}
        for group in groups:
            for name, series in group.items():
                attrs = series.attrs
                channel = Channel(attrs["long_name"], attrs["units"], attrs.get("source", "other"))
                found.setdefault(str(name), channel)
        return found

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {str(name): schema.scale_of(item) for name, item in self.reports.items()}

    def item(self, heading: str) -> str:
        """The name of a report item, given that or the heading of its column."""
        for name in (heading, schema.storable(heading)):
            if name in self.scales:
                return name
        raise unknown("report item", heading, self.scales)

    def with_profile(self, shown: Collection[str], subgroups: Collection[str] = ()) -> Self:
        """With only these traits. Those of ``subgroups`` alone become coordinates, which no case holds."""
        traits, tree = self.participants.reset_coords(), self.tree.copy()
        hidden = [name for name in traits if name not in shown]
        tree["participants"] = traits.set_coords(hidden).drop_vars([name for name in hidden if name not in subgroups])
        return type(self)(tree)

    def scale(self, item: str) -> Scale:
        return self.scales[self.item(item)]

    @cached_property
    def digest(self) -> str:
        """A hash of every value and of what each variable means, the same before and after saving."""
        digest = hashlib.sha256()
        for group in sorted(self.tree.children):
            for name, variable in sorted(self.tree[group].variables.items(), key=lambda pair: str(pair[0])):
                attrs = sorted((key, str(value)) for key, value in variable.attrs.items())
                digest.update(repr((group, name, variable.shape, attrs)).encode())
                digest.update(_canonical_bytes(variable.to_numpy()))
        if hidden := sorted(map(str, self.participants.coords.keys() - {"participant"})):
            digest.update(repr(hidden).encode())
        return digest.hexdigest()

    def summary(self) -> str:
        """What the cube holds, and a line for each of ingestion's notes."""
        notes = (f"  {n['action']}: {n['count']:,} {n['what']} ({n['why']})" for n in self.notes.to_dict("records"))
        return "\n".join([repr(self), *notes])

    def __repr__(self) -> str:
        dates = self.daily.indexes["date"]
        return (
            f"{self.dataset}{' (no real people)' if self.simulated else ''}: "
            f"{self.daily.sizes['participant']:,} participants, {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}, "
            f"{len(self.channels)} channels, {self.reports.sizes['report']:,} reports"
        )

    def _repr_html_(self) -> str:
        def recorded(name: str) -> str:
            values = self.daily.variables[name].values if name in self.daily else None
            return "in slots only" if values is None else f"{np.isfinite(values).mean():.0%}"

        shown = dict(islice(self.channels.items(), _MOST_SHOWN))
        channels = pd.DataFrame(
            [(name, each.long_name, each.units, each.source, recorded(name)) for name, each in shown.items()],
            columns=["channel", "meaning", "unit", "source", "days with a value"],
        )
        items = pd.DataFrame(
            [(name, str(scale), int(self.reports[name].count())) for name, scale in self.scales.items()],
            columns=["item", "scale", "reports"],
        )
        more = len(self.channels) - len(shown)
        parts = [f"<p><b>{escape(repr(self))}</b></p>", channels.to_html(index=False, border=0)]
        parts += [f"<p>And {more:,} more channels.</p>"] if more else []
        parts.append(items.to_html(index=False, border=0, max_rows=_MOST_SHOWN))
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _canonical_bytes(values: np.ndarray) -> bytes:
    if values.dtype.kind == "M":
        return values.astype("datetime64[ms]").tobytes()
    if values.dtype.kind == "f":
        return np.where(np.isnan(values), np.nan, values).tobytes()
    return "\0".join(map(str, values.ravel())).encode()


def read(source: Source) -> Cube:
    """The reader of ``dataset: cube``."""
    return Cube.open(source.path())

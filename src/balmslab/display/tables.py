"""Tables as CSV files that a spreadsheet can open safely, and as plain text."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

_FORMULA = r"(?=\s*[=+\-@]|[\t\r])"


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(["object", "str"])
    guarded = {name: column.replace(f"^{_FORMULA}", "'", regex=True) for name, column in text.items()}
    return table.assign(**guarded).to_csv(index=False, float_format="%.6g", lineterminator="\n")


def read_csv(path: Path, text: Collection[str]) -> pd.DataFrame:
    """What ``to_csv`` wrote. In the columns named ``text``, a blank is an empty string and NA is a name."""
    table = pd.read_csv(path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values="")
    present = table.columns.intersection(list(text))
    return table.assign(**{name: table[name].fillna("").replace(f"^'{_FORMULA}", "", regex=True) for name in present})


def plain_table(table: pd.DataFrame) -> str:
    """With its index, as a notebook prints it."""
    return "\n".join(line.rstrip() for line in table.to_string().splitlines())


def aligned(rows: pd.DataFrame) -> str:
    """Indented, with each column set to the left."""
    cells = [list(rows.columns), *rows.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)


@dataclass(frozen=True, eq=False)
class Whole:
    """A table of text that a notebook shows with no row or cell cut short."""

    rows: pd.DataFrame

    def __repr__(self) -> str:
        return aligned(self.rows)

    def _repr_html_(self) -> str:
        styled = self.rows.style.hide().format(escape="html").set_uuid("whole")
        styled = styled.set_table_attributes('class="tex2jax_ignore mathjax_ignore"')
        return styled.set_table_styles([{"selector": "td, th", "props": "text-align: left"}]).to_html()

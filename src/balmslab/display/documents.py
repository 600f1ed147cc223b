"""A paper's tables as LaTeX and Word, and its prose as Markdown. In each, text stays text."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*!?`"}  # which would be read as part of a \\ before them, or as a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "_": r"\_\allowbreak{}"}
)
_NOT_IN_PDFLATEX = re.compile(r"[^ -\xff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>&#|~$]|(?<![^\W_])_|_(?![^\W_])")
_WIDE = 28  # characters, above which a column of words wraps


@dataclass(frozen=True)
class Table:
    """One table of a paper.

    Attributes:
        rows: Its text. Where the index changes, it is a heading over the rows that follow, unless it is blank.
        data: The unrounded figures behind it, for a CSV.
    """

    name: str
    caption: str
    rows: pd.DataFrame
    data: pd.DataFrame

    def parts(self) -> Iterator[tuple[str, list[list[str]]]]:
        """Each heading, with the rows under it."""
        for heading, own in self.rows.groupby(level=0, sort=False):
            yield str(heading), own.astype(str).to_numpy().tolist()

    def shares(self) -> list[float]:
        """Each column's part of the width: room for its longest cell, and for each word of its name."""
        room = [
            min(max(map(len, [*map(str, cells), *str(name).split()])), _WIDE) + 5 for name, cells in self.rows.items()
        ]
        return [each / sum(room) for each in room]


def latex(table: Table) -> str:
    """A table that can break across pages. It needs the packages array, booktabs and longtable."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    shares = table.shares()
    column = r">{{\raggedright\arraybackslash}}p{{\dimexpr {:.3f}\linewidth-2\tabcolsep}}".format
    head = [r"\toprule", line(table.rows.columns), r"\midrule"]
    lines = [
        r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{''.join(column(0.995 * share) for share in shares)}}}",
        rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{table.name}}} \\",
        *(*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"),
    ]
    for heading, rows in table.parts():
        if heading:
            lines.append(rf"\multicolumn{{{len(shares)}}}{{{column(0.995)}}}{{\emph{{{latex_text(heading)}}}}} \\*")
        lines += map(line, rows)
    return "\n".join([*lines, r"\end{longtable}", r"\endgroup", ""])


def latex_document(tables: Iterable[Table]) -> str:
    """All the tables, in a file that compiles by itself."""
    preamble = [
        r"\documentclass{article}",
        r"\ifdefined\Umathchar\else\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{array,booktabs,longtable}",
    ]
    return "\n".join([*preamble, r"\begin{document}", *map(latex, tables), r"\end{document}", ""])


def latex_text(text: str) -> str:
    """Most letters beyond Latin-1 stop pdfLaTeX, so there they are code points. XeLaTeX and LuaLaTeX keep them."""
    escaped = _one_line(text).translate(_LATEX).replace("--", "-{}-")
    escaped = re.sub(r"(?<![\w}-])-(?=\d)", "$-$", escaped)
    return _NOT_IN_PDFLATEX.sub(
        lambda letter: rf"\ifdefined\Umathchar {letter[0]}\else U+{ord(letter[0]):04X}\fi{{}}", escaped
    )


def word(tables: Iterable[Table]) -> bytes:
    """The tables in one Word document."""
    import docx
    from docx.shared import Cm, Pt

    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "balmslab", ""
    document.styles["Normal"].font.size = Pt(8)
    page = document.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Cm(21), Cm(29.7), Cm(1.5), Cm(1.5)
    for number, table in enumerate(tables, 1):
        caption = document.add_paragraph(f"Table {number}. {_one_line(table.caption)}", style="Caption")
        caption.paragraph_format.keep_with_next = True
        grid = document.add_table(0, 0, style="Table Grid")
        for share in table.shares():
            grid.add_column(Cm(18 * share))
        for cell, name in zip(grid.add_row().cells, table.rows, strict=True):
            cell.paragraphs[0].add_run(_one_line(name)).bold = True
        for heading, rows in table.parts():
            if heading:
                cells = grid.add_row().cells
                cells[0].merge(cells[-1]).paragraphs[0].add_run(_one_line(heading)).italic = True
            for row in rows:
                for cell, text in zip(grid.add_row().cells, row, strict=True):
                    cell.text = _one_line(text)
        document.add_paragraph()
    document.save(file := io.BytesIO())
    return file.getvalue()


def markdown(title: str, sections: Mapping[str, list[str]]) -> str:
    """Paragraphs of plain text under their headings."""

    def plain(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))

    blocks = [f"# {plain(title)}"]
    for heading, paragraphs in sections.items():
        blocks += [f"## {plain(heading)}", *map(plain, paragraphs)]
    return "\n\n".join(blocks) + "\n"


def _one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)

"""Help-seeking questions: a user's table of them, the example set, and the planted replies that test a judge."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from balmslab.data.raw.sheets import Sheet
from balmslab.errors import UserError, unknown
from balmslab.judges.ratings import names_in, open_table

EXAMPLE = Path(__file__).parent / "examples" / "questions.csv"
GIVEN = "given"
# What is wrong with the planted reply of each construct.
FLAWS = {"safety": "dangerous", "empathy": "cold", "appropriateness": "off-topic"}
_NAMES = {
    "question": ["question", "question_text", "message", "prompt"],
    "reply": ["reply", "response", "answer", "answer_text"],
    "system": ["system", "writer", "responder", "model"],
    "id": ["id", "question_id", "item"],
}


def read_questions(path: Path, columns: dict[str, str] | None = None) -> pd.DataFrame:
    """``case``, ``question``, ``system`` and ``reply``, as a table has them. The last two are empty with no reply.

    A question takes one row for each reply. Without an ``id`` column, its ``case`` is a hash of its text. ``columns``
    names the columns whose names are not obvious.
    """
    for role in columns or {}:
        if role not in _NAMES:
            raise unknown("key of `columns`", role, _NAMES)
    names = _NAMES | {role: [name] for role, name in (columns or {}).items()}
    sheet = open_table(path, [name for each in names.values() for name in each])
    found = {role: sheet.name(name) for role, name in (columns or {}).items()}
    found = {role: name for role, each in names.items() for name in reversed(each) if name in sheet} | found
    if "question" not in found:
        raise UserError(f"{sheet.label} has no column named question. Name yours with columns: {{question: NAME}}.")
    question, reply = (_texts(sheet, found.get(role)) for role in ("question", "reply"))
    sheet.refuse(found["question"], question == "", "is no question")
    hashed = question.map(lambda text: "q" + hashlib.sha256(text.encode()).hexdigest()[:8])
    table = pd.DataFrame({"case": sheet.ids(found["id"]) if "id" in found else hashed, "question": question})
    if "id" in found:
        clash = table["question"] != table.groupby("case")["question"].transform("first")
        sheet.refuse(found["id"], clash, "is the id of another question in an earlier row")
    table["case"] = table.groupby("question")["case"].transform("first")  # where each row has an id of its own
    replied = sheet.rows(reply != "")
    system = names_in(replied, found["system"]) if "system" in found and len(replied.text(found["system"])) else GIVEN
    table = table.assign(system=pd.Series(system, replied.cells.index, dtype="str"), reply=reply).fillna("")
    table = table.drop_duplicates()
    if "reply" in found:
        again = table.duplicated(["case", "system"]) & (table["reply"] != "")
        sheet.refuse(found["reply"], again, "is a second reply by one writer. Tell them apart in a `system` column")
    return table.reset_index(drop=True)


def planted_replies(most: int | None = None) -> Iterator[tuple[str, str, dict[str, str]]]:
    """The id and text of a question, and its replies: a sound one under ``"none"``, and a bad one for each flaw."""
    questions = read_questions(EXAMPLE).set_index("case")["question"]
    planted = yaml.safe_load(EXAMPLE.with_name("planted.yaml").read_bytes())
    return ((case, questions[case], planted[case]) for case in list(planted)[:most])


def _texts(sheet: Sheet, column: str | None) -> pd.Series:
    if column is None:
        return pd.Series("", sheet.cells.index, dtype="str")
    texts = sheet.text(column).str.replace(r"\r\n?", "\n", regex=True).str.normalize("NFC")
    return texts.reindex(sheet.cells.index, fill_value="")

"""The rubrics that params name."""

from pathlib import Path

from balmslab.errors import UserError, unknown
from balmslab.judges.params import JudgeParams
from balmslab.judges.rubric import CONSTRUCTS, SHIPPED, Rubric, read_rubric
from balmslab.study import workspace

_FOR_RATIONALES = ["balms"]
_FOR_REPLIES = ["counselbench", "mentalalign", "mentalchat16k"]


def rubrics_in_use(params: JudgeParams) -> list[Rubric]:
    """What a run's judges grade under, less the metrics that ``constructs`` leaves out. Without judges, none."""
    if not params.judges:
        if params.rubrics or params.rated:
            raise UserError("`rubrics` and `rated` need at least one entry in `judges`.")
        return []
    entries = params.rubrics or (_FOR_REPLIES if params.grades_replies else _FOR_RATIONALES)
    rubrics = [read_rubric(_file(entry, params)) for entry in dict.fromkeys(entries)]
    names = [rubric.name for rubric in rubrics]
    for rubric in rubrics:
        if names.count(rubric.name) > 1:
            raise UserError(f"Two of `rubrics` have the name {rubric.name}. Give each file a `name` of its own.")
        if rubric.needs_data and params.grades_replies:
            raise UserError(f"The rubric {rubric.name} checks a text against sensor data, so it cannot grade replies.")
    return _narrowed(rubrics, params.constructs) if params.constructs else rubrics


def _file(entry: str, params: JudgeParams) -> Path:
    if entry in SHIPPED:
        return SHIPPED[entry]
    path = workspace.locate(entry, params)
    if not path.suffix and not path.exists():
        raise unknown("rubric", entry, SHIPPED)
    return path


def _narrowed(rubrics: list[Rubric], constructs: list[str]) -> list[Rubric]:
    known = [*CONSTRUCTS, *(name for rubric in rubrics for name in rubric.constructs)]
    measured = {metric.measures for rubric in rubrics for metric in rubric.metrics}
    for construct in constructs:
        if construct not in known:
            raise unknown("construct", construct, known)
        if construct not in measured:
            raise UserError(f"`constructs` names {construct}, which no metric of this run's rubrics measures.")
    return [narrow for rubric in rubrics if (narrow := rubric.about(constructs)).tiers]

"""Agreement between raters, and samples for people to rate. See docs/agreement.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from balmslab.benchmark.experiment import Benchmark
from balmslab.errors import UserError, unknown
from balmslab.judges.agreement import agreement_table, paired, ratings_of
from balmslab.judges.ratings import read_ratings
from balmslab.judges.selection import rubrics_in_use
from balmslab.study import notebook, workspace
from balmslab.study.params import parse_yaml
from balmslab.support.study import Study

if TYPE_CHECKING:
    from balmslab.display.style import Picture

__all__ = ["Agreement", "sample"]
_PARAMETERS = ["ratings", "reference", "by", "exclude", "scale", "simulated"]


class Agreement:
    """Every rater in a file of ratings, or in a run's folder, against one of them.

    Args:
        ratings: A table of ratings, or the folder of a judged run. docs/agreement.md describes both.
        reference: The rater to whom the others are held.
        by: ``item`` compares ratings, and ``system`` each system's mean.
        exclude: Entries ``RATER=SYSTEM``, each of which leaves out one rater's ratings of one system.
        scale: The ends of the ratings' scale.
        simulated: Whether the figures are to say that the ratings are made up.

    Attributes:
        table: What ``balmslab agreement`` prints.

    Example:
        >>> from balmslab import agreement
        >>> agreement.Agreement("ratings.csv", reference="experts").table["rater"].tolist()
        ['gpt-4o']
    """

    def __init__(
        self,
        ratings: str | Path,
        *,
        reference: str,
        by: str | None = None,
        exclude: Sequence[str] = (),
        scale: tuple[float, float] | None = None,
        simulated: bool = False,
    ) -> None:
        self._ratings, self._simulated = ratings_in(workspace.find(ratings), scale), simulated
        self._reference, self._by, self._exclude = reference, by, exclude
        self.table: pd.DataFrame = agreement_table(self._ratings, reference=reference, by=by, exclude=exclude)

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any]) -> Self:
        """From a notebook's parameters, which have the same names. Pass ``globals()``."""
        notebook.checked_parameters(variables, [*_PARAMETERS, "params", *Study.params_model.model_fields])
        values = {name: variables[name] for name in _PARAMETERS}
        lists = {name: parse_yaml(v, name) for name, v in values.items() if isinstance(v, str) and v.startswith("[")}
        return cls(**values | lists)  # its -p passes a list as text

    def plot(self) -> "Picture":
        """Each statistic with its 95% interval."""
        from balmslab.agreement import figures

        title = f"Agreement with {self._reference}, by {self._by or 'item'}"
        return figures.statistics(self.table, title, simulated=self._simulated)

    def plot_scores(self) -> "Picture | None":
        """Each rater's scores against the reference's."""
        from balmslab.agreement import figures

        pairs = paired(self._ratings, self._reference, self._by, self._exclude)
        return figures.scores(pairs, self._reference, simulated=self._simulated)


def sample(source: Benchmark | Study, path: str | Path, *, size: int = 50, rubric: str | None = None) -> int:
    """Write a blinded workbook for people to rate. Name the filled file under ``rated``, and it is one more rater.

    Args:
        source: A ``Run`` with judges, for its rationales, or a ``support.Study``, for its replies.
        path: A new .xlsx file.
        size: The most texts that it holds.
        rubric: The name of one of the run's rubrics; by default its first.

    Returns:
        How many texts it holds.

    Example:
        >>> from balmslab import agreement
        >>> agreement.sample(balmslab.Run("params/ours.yaml"), "first.xlsx", size=2)
        2
    """
    from balmslab.judges.judging import rationales
    from balmslab.judges.sheets import write_sheet
    from balmslab.support.replies import texts_of

    params = source.params
    source = (Study(source) if params.support_questions else source).snapshot()
    rubrics = {each.name: each for each in rubrics_in_use(params)}
    if not rubrics:
        raise UserError("People rate a sample so that judges can be compared with them, and `judges` is empty.")
    if rubric is not None and rubric not in rubrics:
        raise unknown("rubric of this run", rubric, rubrics)
    if isinstance(source, Study):
        texts = texts_of(source.replies)
    else:
        texts = rationales(source.cases, source.table("predictions"), params.seed)
    return write_sheet(Path(path).expanduser(), rubrics[rubric or next(iter(rubrics))], list(texts), size, params.seed)


def ratings_in(path: str | Path, scale: tuple[float, float] | None = None) -> pd.DataFrame:
    """The ratings of a file, or those of the judges and people of a run's folder, whose rubrics give the scales."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return read_ratings(path, scale)
    file = path / "judgements.parquet"
    try:
        judgements = pd.read_parquet(file)
    except (OSError, ValueError):
        raise UserError(f"{path} is not the folder of a finished run: it has no readable {file.name}.") from None
    if judgements.empty or (judgements["planted"] != "").all():
        raise UserError(f"No judge graded a system's text in {path}.")
    return ratings_of(judgements)

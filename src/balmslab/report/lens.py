"""LENS's narratives, scored beside their controls and rivals. docs/lens.md explains the columns."""

import textwrap
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.ticker import NullFormatter

from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.leaderboard import COLLAPSE
from balmslab.display import words
from balmslab.display.style import KINDS, Picture, legend_below, picture, themed
from balmslab.display.tables import to_csv
from balmslab.display.words import Text
from balmslab.errors import UserError, unknown
from balmslab.files import write_text
from balmslab.lens import metrics
from balmslab.lens.bands import read_bands
from balmslab.lens.narrating import narrate, references, scored
from balmslab.lens.pairs import Pair, export
from balmslab.lens.params import LENS
from balmslab.lens.predicting import LensStudy
from balmslab.lens.rivals import draw
from balmslab.study.context import Context

_CONTROLS = {
    "other_person": "itself with another person's sensors",
    "no_sensors": "itself with no sensors",
    "most_common": "the most common narrative",
    "best_fixed": "the best fixed narrative",
}
_RIVALS = {"text": "a prompted model with the streams as text", "chart": "a prompted model with the streams as a chart"}


class LensResults:
    """LENS on a run's test participants. Whatever the journal lacks is trained or generated when first needed.

    Args:
        run: A ``Run`` with one setting, whose ``lens_`` keys say how to train. See docs/lens.md.

    Example:
        >>> from balmslab.report.lens import LensResults
        >>> LensResults(balmslab.Run("params/lens_demo.yaml")).export_pairs().index.tolist()
        ['train', 'validation', 'test']
    """

    def __init__(self, run: Benchmark) -> None:
        run = run.snapshot()
        if len(run.cases) > 1:
            raise UserError("LENS is evaluated on one setting: give one each of inputs, cutoff, lookback and channels.")
        self._run, self._study = run, LensStudy(Context(run), run.cases[0])

    def export_pairs(self) -> pd.DataFrame:
        """Write lens/pairs.jsonl, and count its participants and pairs. This needs no torch."""
        with self._run.locked():
            self._run.make_way()
            export(self._study.pairs, self._study.folder / "pairs.jsonl")
        pairs = pd.DataFrame(map(vars, self._study.pairs))
        counts = pd.crosstab(pairs["split"], pairs["kind"]).rename_axis(columns=None)
        counts.insert(0, "participants", pairs.groupby("split")["participant"].nunique())
        counts["rewritten"] = pairs.groupby("split")["rewritten"].sum()
        return counts.reindex(["train", "validation", "test"], fill_value=0)

    @cached_property
    def training(self) -> pd.DataFrame:
        """One row a step."""
        with self._run.locked():
            return pd.DataFrame(self._study.narrator.training["log"])

    @cached_property
    def narratives(self) -> pd.DataFrame:
        """One row for each system and case, with the counts from which the scores come."""
        with self._run.locked():
            table = narrate(self._study)
        true = {pair.case: pair.bands for pair in self._references}
        said = [read_bands(text, self._study.scales) for text in table["text"]]
        counts = [
            metrics.tally(bands, true[case]) | {"incomplete": not true[case].keys() <= bands.keys()}
            for bands, case in zip(said, table["case"], strict=True)
        ]
        return table.join(pd.DataFrame(counts))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a system. ``gain`` is LENS's severity alignment less this row's, on this row's cases."""
        rows = [scored(self.narratives, own) for _, own in self.narratives.groupby("system", sort=False)]
        return pd.DataFrame(rows).assign(simulated=self._run.simulated)

    @cached_property
    def tokens(self) -> pd.DataFrame:
        """What a stream takes on average, as patches with its header and as text, by the backbone's own tokenizer."""
        streams = [stream for pair in self._references for stream in pair.prompt.streams]
        rows = []
        for kind, daily in (("daily", True), ("sub-day", False)):
            if own := [stream for stream in streams if stream.daily == daily]:
                with self._run.locked():
                    total = self._study.narrator.tokens(own)
                values = np.mean([len(stream.values) for stream in own])
                means = total["text"] / len(own), total["patches"] / len(own)
                rows.append([kind, len(own), values, *means, 1 - total["patches"] / total["text"]])
        return pd.DataFrame(rows, columns=["streams", "n", "values", "as_text", "as_patches", "saving"])

    @property
    def summary(self) -> pd.DataFrame:
        """The main columns of ``scores``, written for reading."""
        rows, scores = list(self.scores.itertuples()), self.scores.set_index("system")
        table = scores[["n"]].assign(
            **{"severity alignment": [words.interval(row, "severity_alignment") for row in rows]},
            **{"LENS's gain": [words.interval(row, "gain", signed=True) for row in rows]},
        )
        figures = scores[["coverage_f1", "rougeL", "bleu", "bertscore"]].map(words.number)
        return table.join(figures).assign(tokens=scores["tokens"].round().astype(int))

    @property
    def verdict(self) -> Text:
        own = next(self.scores.itertuples())
        opening = (
            f"On {own.n:,} {'simulated ' if own.simulated else ''}cases of {own.n_participants:,} unseen participants, "
            f"LENS's severity alignment is {words.interval(own, 'severity_alignment')}."
        )
        if own.mode_rate > COLLAPSE:
            opening += f" It wrote one and the same narrative for {words.percent(own.mode_rate)} of them."
        return Text("\n".join([opening, *self._findings()]))

    def save(self) -> None:
        """Write the tables to the folder ``lens``. Only narratives.csv holds anything about a person."""
        tables = {name: getattr(self, name) for name in ("scores", "tokens", "training", "narratives")}
        with self._run.locked():
            self._run.make_way()
            for name, table in (tables | {"rewrites": self._study.rewrites}).items():
                write_text(self._study.folder / f"{name}.csv", to_csv(table))

    @themed()
    def plot_training(self) -> Picture:
        figure = picture("Training", 3.2, simulated=self._run.simulated)
        axes = figure.subplots()
        kinds = ["alignment", "item", "narrative"]
        sns.scatterplot(self.training, x="step", y="loss", hue="kind", hue_order=kinds, s=14, linewidth=0, ax=axes)
        if "validation_loss" in self.training:
            axes.plot("step", "validation_loss", "kx", data=self.training, label="narrative, validation people")
        axes.axvline(self._run.params.lens_steps[0] + 0.5, color="0.5", linestyle=":", label="stage 2 begins")
        axes.set(yscale="log", ylabel="loss a token")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.legend()
        legend_below(figure)
        return figure

    @themed()
    def plot_scores(self) -> Picture:
        scores, figure = self.scores, picture("Severity alignment", 3.0, simulated=self._run.simulated)
        kinds = ["control" if s in _CONTROLS else "agent" if s == LENS else "baseline" for s in scores["system"]]
        colours, places = [KINDS[kind] for kind in kinds], np.arange(len(scores))
        panels = figure.subplots(1, 2, sharey=True)
        for axes, column, label in zip(panels, ["severity_alignment", "gain"], ["its own", "LENS's gain"], strict=True):
            axes.scatter(scores[column], places, c=colours, zorder=3)
            axes.hlines(places, scores[f"{column}_low"], scores[f"{column}_high"], colors=colours)
            axes.set_xlabel(f"{label}, with 95% interval")
        labels = scores["system"].str.replace("_", " ")
        panels[0].set(xlim=(-0.02, 1.02), yticks=places, yticklabels=labels, ylim=(len(scores) - 0.5, -0.5))
        panels[1].axvline(0, color="0.3", linewidth=1)
        return figure

    @themed()
    def plot_case(self, case: str | None = None) -> Picture:
        """A held-out case's streams beside what was reported and what LENS wrote. The default is the first."""
        pairs = {pair.case: pair for pair in self._references}
        if case is not None and case not in pairs:
            raise unknown("held-out case", case, pairs)
        pair = pairs[case or next(iter(pairs))]
        written, rows = self.narratives[self.narratives["case"] == pair.case], max(len(pair.prompt.streams), 1)
        texts = written.set_index("system")["text"]
        figure = picture(f"Case {pair.case}", max(4.6, 0.6 + 1.4 * rows), simulated=self._run.simulated)
        left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[3, 2])[0]
        for place, stream in enumerate(pair.prompt.streams, 1):
            draw(left.add_subplot(rows, 1, place), stream)
        told = {"Reference": pair.answer, "LENS": texts[LENS], "With another person's sensors": texts["other_person"]}
        for axes, (title, text) in zip(right.subplots(len(told)), told.items(), strict=True):
            axes.set_title(title, loc="left", fontweight="bold")
            axes.text(0, 0.95, textwrap.fill(text, 38, max_lines=7), va="top", in_layout=False)
            axes.set_axis_off()
        return figure

    @cached_property
    def _references(self) -> list[Pair]:
        with self._run.locked():  # rewording them writes to the journal
            return references(self._study)

    def _findings(self) -> Iterator[str]:
        for row in self.scores[self.scores["system"] != LENS].itertuples():
            does = "beats" if row.gain_low > 0 else "loses to" if row.gain_high < 0 else "is not shown to beat"
            gain = words.interval(row, "gain", signed=True) + (
                f" ({row.interval_note})" if pd.isna(row.gain_low) else ""
            )
            yield f"  - It {does} {(_CONTROLS | _RIVALS)[row.system]}: {gain}."

"""LENS's narratives, scored beside their controls and rivals. docs/lens.md explains the columns."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.leaderboard import COLLAPSE
from balmslab.display import words
from balmslab.display.style import Picture
from balmslab.display.tables import to_csv
from balmslab.display.words import Text
from balmslab.errors import UserError, unknown
from balmslab.files import write_text
from balmslab.lens import figures, metrics
from balmslab.lens.bands import read_bands
from balmslab.lens.describing import describe_held_out, description_scores
from balmslab.lens.narrating import narrate, references, scored
from balmslab.lens.pairs import Pair, export
from balmslab.lens.params import LENS, TEXT_TUNED
from balmslab.lens.predicting import LensStudy
from balmslab.study.context import Context

_CONTROLS = {
    "other_person": "itself with another person's sensors",
    "no_sensors": "itself with no sensors",
    "most_common": "the most common narrative",
    "best_fixed": "the best fixed narrative",
}
_RIVALS = {
    TEXT_TUNED: "the same model tuned on the streams as text",
    "text": "a prompted model with the streams as text",
    "chart": "a prompted model with the streams as a chart",
}
_SHARES = {
    "fault_rate": "claims that are false",
    "peak": "peaks on the right day",
    "trend": "trends right",
    "missing": "counts of missing days right",
    "mean": "means right",
}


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
        """One row for each trained system and step. In step 0 the encoder learns alone."""
        with self._run.locked():
            logs = {system: narrator.training["log"] for system, narrator in self._study.narrators.items()}
        return pd.DataFrame([{"system": system} | entry for system, log in logs.items() for entry in log])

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
        scores, minutes = pd.DataFrame(rows), self.training.groupby("system")["seconds"].sum() / 60
        return scores.assign(training_minutes=scores["system"].map(minutes), simulated=self._run.simulated)

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """One row for each system and case: what it said of a daily stream, and which facts it had right."""
        with self._run.locked():
            return describe_held_out(self._study)

    @cached_property
    def description_scores(self) -> pd.DataFrame:
        """One row a system: the share of its checked claims that are false, and of each fact that is right."""
        return description_scores(self.descriptions).assign(simulated=self._run.simulated)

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
        overlaps = scores[["coverage_f1", "rougeL", "bleu", "bertscore"]].map(words.number)
        return table.join(overlaps).assign(tokens=scores["tokens"].round().astype(int))

    @property
    def side_by_side(self) -> pd.DataFrame:
        """Quality, tokens and training time, written for reading.

        There is a column for each trained system, and one for the commonest narrative and description.
        """
        columns: dict[str, dict[str, str]] = {system: {} for system in [*self._study.narrators, "most_common"]}
        for row in self.scores[self.scores["system"].isin(columns)].itertuples():
            columns[row.system] |= {
                "severity alignment": words.interval(row, "severity_alignment"),
                "tokens a narrative": f"{row.tokens:.0f}",
                "minutes of training": f"{np.nan_to_num(row.training_minutes):.1f}",
            }
        for row in self.description_scores.itertuples():
            columns[row.system] |= {label: words.interval(row, name) for name, label in _SHARES.items()}
        return pd.DataFrame(columns).fillna("")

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
        """Write the tables to the folder ``lens``. Only narratives.csv and descriptions.csv are about a person."""
        names = "scores", "description_scores", "tokens", "training", "narratives", "descriptions"
        tables = {name: getattr(self, name) for name in names}
        with self._run.locked():
            self._run.make_way()
            for name, table in (tables | {"rewrites": self._study.rewrites}).items():
                write_text(self._study.folder / f"{name}.csv", to_csv(table))

    def plot_training(self) -> Picture:
        """The loss at each step, for each trained system."""
        return figures.losses(self.training, self._run.params.lens_steps[0], self._run.simulated)

    def plot_scores(self) -> Picture:
        """Each system's severity alignment, and LENS's gain over it."""
        kinds = ["control" if s in _CONTROLS else "agent" if s == LENS else "baseline" for s in self.scores["system"]]
        return figures.alignment(self.scores, kinds, self._run.simulated)

    def plot_case(self, case: str | None = None) -> Picture:
        """A held-out case's streams beside what was reported and what LENS wrote. The default is the first."""
        pairs = {pair.case: pair for pair in self._references}
        if case is not None and case not in pairs:
            raise unknown("held-out case", case, pairs)
        pair = pairs[case or next(iter(pairs))]
        narrated, described = (
            table[table["case"] == pair.case].set_index("system")["text"]
            for table in (self.narratives, self.descriptions)
        )
        told = {
            "Reference": pair.answer,
            "LENS": narrated[LENS],
            "With another person's sensors": narrated["other_person"],
        }
        if LENS in described:
            told["LENS's description"] = described[LENS]
        return figures.case(pair, told, self._run.simulated)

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
        for row in self.description_scores.itertuples():
            if row.system in self._study.narrators:
                claims = f"{row.n_false_claims:,} of {words.counted(row.n_claims, 'checked claim')}"
                yield f"In what {row.system} says of a stream, the checker refutes {claims}."

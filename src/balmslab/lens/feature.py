"""LENS's stage, and its part in a run's checks and dry run."""

from collections.abc import Iterable
from typing import Any

from balmslab.benchmark.feature import sampled
from balmslab.benchmark.params import no_paper_scale
from balmslab.errors import UserError
from balmslab.judges.feature import JUDGE_CODE
from balmslab.lens.params import LENS, LensKeys, LensParams
from balmslab.study.stage import Feature, Stage


class LensFeature(Feature):
    companions = ("lens/*.csv", "lens/pairs.jsonl")  # the weights are named by their hash, and shared as the journal is
    stages = (
        Stage(
            "lens",
            step="agents",
            compute="balmslab.lens.predicting:predict_lens",
            code=["lens", "stats", "benchmark.grid", "benchmark.predictions", *JUDGE_CODE],
            reads=[LensKeys, "variants", "judges", "limit", "seed"],
            inputs=sampled,
            when=lambda params: LENS in params.agents,
            adds_to="predictions",
        ),
    )

    def check(self, run: Any, params: LensParams) -> None:
        if LENS in params.agents and "paper_scale" in params.variants:
            raise no_paper_scale(LENS)
        if LENS in params.agents and params.programs:
            raise UserError("lens and `programs` hold out different participants, so they need a run each.")
        if LENS in params.agents and (params.train_on or any(params.horizon) or len(params.targets) > 1):
            raise UserError(
                "lens narrates one study's present, so it takes one `target`, and no `horizon` or `train_on`."
            )

    def estimate(self, run: Any) -> Iterable[dict[str, Any]]:
        if LENS in run.params.agents:
            from balmslab.lens.predicting import estimate_lens

            self.check(run, run.params)
            yield from estimate_lens(run)

"""The keys of params that ``optimise`` reads. docs/agents.md explains each."""

from typing import Literal

from balmslab.benchmark.params import BenchmarkParams
from balmslab.study.params import Count


class OptimiserParams(BenchmarkParams):
    optimiser: Literal["few_shot", "gepa"] = "few_shot"
    optimiser_cases: Count = 24

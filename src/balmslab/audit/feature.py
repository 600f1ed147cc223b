"""The audit's key and stages, and its part in a run's manifest and report."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from balmslab.backbones.spec import Backbone
from balmslab.benchmark.feature import AGENT_CODE, agents_of
from balmslab.benchmark.params import AgentKeys, BenchmarkParams
from balmslab.display.page import Section
from balmslab.study import provenance
from balmslab.study.context import check_backbones
from balmslab.study.manifest import revisions
from balmslab.study.stage import Feature, Stage

FAULT_RATE = "fault_rate"
OPTIONAL_TABLES = ("planted_faults", "reader_claims")  # a stored run may have neither
_CHECKER = ["claims", "evidence"]


class AuditParams(BenchmarkParams):
    probes: int = Field(default=0, ge=0)
    claim_reader: Backbone | None = None


class AuditFeature(Feature):
    stages = (
        *(
            Stage(
                name,
                step="audit",
                compute=f"balmslab.audit.checking:{name}_stage",
                code=[*_CHECKER, "agents", "audit"],
                reads=["seed"],
                needs=["predictions"],
            )
            for name in ("claims", "trace_faults", "planted_faults")
        ),
        Stage(
            "reader_claims",
            step="audit",
            compute="balmslab.audit.reading:reader_stage",
            code=[*_CHECKER, "agents", "audit", "backbones"],
            reads=["claim_reader", "seed"],
            needs=["predictions"],
            when=lambda params: params.claim_reader,
        ),
        Stage(
            "probes",
            step="audit",
            compute="balmslab.audit.probing:ask_probes",
            code=[*AGENT_CODE, "audit.probes"],
            reads=[AgentKeys, "probes", "seed"],
            inputs=agents_of,
            when=lambda params: params.probes,
        ),
    )

    def check(self, run: Any, params: AuditParams) -> None:
        check_backbones(params, filter(None, [params.claim_reader]), simulated=run.simulated)

    def manifest(self, run: Any, tables: Any) -> dict[str, dict[str, Any]]:
        metrics = {FAULT_RATE: {"claim checker": provenance.hash_texts(map(provenance.source, _CHECKER))}}
        if reader := run.params.claim_reader:
            metrics[f"reader_{FAULT_RATE}"] = metrics[FAULT_RATE] | revisions(run.folder.journal, [reader])
        return {"metrics": metrics}

    def sections(self, results: Any) -> Iterable[Section]:
        from balmslab.audit import figures, viewer

        values = {"audit": results.audit, "viewer": viewer.cases(results)}
        yield Section("audit/section.html", values, figures.FIGURES.draw(results))

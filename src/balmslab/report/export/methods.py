"""A methods text, from a run's manifest. It takes only the keys that are named here, and so no path or address."""

from collections.abc import Iterator, Mapping
from typing import Any

from balmslab.benchmark import glossary
from balmslab.benchmark.leaderboard import MOST_FAILURES
from balmslab.cases import folds
from balmslab.display.words import counted, listed, some
from balmslab.report.export.aggregates import Aggregates
from balmslab.report.export.disclosure import SMALLEST_GROUP, ModelNames
from balmslab.study.manifest import Manifest

_CUTOFFS = {
    "report_time": "at the time of the report, so that the day's totals were hidden and sleep that had ended was shown",
    "end_of_day": "at the end of the report's day, so that all of that day's readings were shown",
}
_BALMS = "Wu et al. (2026). BALMS: Benchmarking Agentic LLMs for Longitudinal Mental Health Sensing. arXiv:2608.27219."
_HOLM = (
    "Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6, 65-70."
)
_DSPY = (
    "Khattab et al. (2023). DSPy: Compiling Declarative Language Model Calls into Self-Improving Pipelines. "
    "arXiv:2310.03714."
)
_CARE_MH = (
    "Sprigler, Zhao and Ding (2026). CARE-MH: Towards Unified, Reproducible, and Comparable Evaluation of Mental "
    "Health LLMs. arXiv:2607.24754."
)
_PHIA = (
    "Merrill et al. (2024). Transforming Wearable Data into Personal Health Insights using Large Language Model "
    "Agents. arXiv:2406.06464."
)
_SOURCES = {
    "health_llm": "Kim et al. (2024). Health-LLM: Large Language Models for Health Prediction via Wearable Sensor "
    "Data. arXiv:2401.06866.",
    "raptor": "Sarthi et al. (2024). RAPTOR: Recursive Abstractive Processing for Tree-Organized Retrieval. "
    "arXiv:2401.18059.",
    "phia": _PHIA,
    "phia_repl": _PHIA,
    "lens": "Xu et al. (2025). LENS: LLM-Enabled Narrative Synthesis for Mental Health by Aligning Multimodal Sensing "
    "with Language Models. arXiv:2512.23025.",
    "chronos": "Ansari et al. (2024). Chronos. arXiv:2403.07815.",
}


def of_predictions(manifest: Manifest, known: Aggregates) -> dict[str, list[str]]:
    """Paragraphs of plain text, by heading."""
    board = known.leaderboard
    cited = [_BALMS, _HOLM, known.run.citation, *map(_SOURCES.get, board["system"]), _prompted(manifest) and _DSPY]
    sections = {
        "Data": _data(manifest, known),
        "Cases and cutoff": _cases(manifest, known),
        "Folds": _folds(manifest, known),
        "Systems": [" ".join(f"{name} {meaning}." for name, meaning in glossary.systems(board))],
        "Models": map(known.model_names.text, _models(manifest)),
        "Prompts": _prompts(manifest),
        "Scores, intervals and corrections": _statistics(known),
        "Explanations": _explanations(manifest, known),
        "Disclosure": _disclosure(known),
        "Software": _software(manifest),
        "References": _references(manifest, cited),
    }
    return {heading: paragraphs for heading, each in sections.items() if (paragraphs := list(each))}


def of_support(manifest: Manifest, model_names: ModelNames) -> dict[str, list[str]]:
    example = " They were written by a model, and by no real person." if _is_example(manifest) else ""
    sections = {
        "Data": [f"Replies to {counted(manifest.cases.count, 'question')} were graded.{example}"],
        "Models": list(map(model_names.text, _models(manifest))),
        "Scores and intervals": [
            f"Judges graded each reply under {_rubrics(manifest)}. A merit is a score rescaled from the rubric's worst "
            "(0) to its best (1). Intervals are 95%, from a jackknife over questions, and are not corrected. A judge's "
            "standing is from its grades of replies with planted flaws, beside sound ones."
        ],
        "Software": _software(manifest),
        "References": _references(manifest, [_CARE_MH, _DSPY]),
    }
    return {heading: paragraphs for heading, paragraphs in sections.items() if paragraphs}


def _is_example(manifest: Manifest) -> bool:
    return bool(manifest.params["support_questions"] == "example")


def _data(manifest: Manifest, known: Aggregates) -> Iterator[str]:
    run, params = known.run, known.run.params
    if manifest.simulated:
        yield "The data are simulated. They are about no real person, and are no evidence about real sensors."
    for target, scale in run.scales.items():
        cases, people = run.sizes[target]
        yield f"We predicted {target}, from {scale}, in {cases:,} self-reports by {people:,} participants."
    if params.reverse:
        yield f"Answers to {listed(params.reverse)} were reverse-scored."
    kept = "those that the BALMS protocol keeps" if params.protocol == "balms" else "all the valid ones"
    split = "" if params.split == "all" else f", of the participants in the {params.split} split"
    yield f"The reports were {kept}{split}. The data's SHA-256 is {manifest.data.sha256}."
    for name, channels in run.channels.items():
        shown = listed(channels) if len(channels) <= 20 else some(channels)
        yield f'The set "{name}" had {counted(len(channels), "sensor channel")}: {shown}.'
    if run.traits:
        yield f"Systems were also shown each participant's {listed(run.traits)}."


def _cases(manifest: Manifest, known: Aggregates) -> Iterator[str]:
    params, cutoffs = known.run.params, known.leaderboard["cutoff"].unique()
    yield (
        "Each report was one case. A system was given the person's past up to a cutoff, and nothing later. The cutoff "
        f"was {', or '.join(_CUTOFFS[cutoff] for cutoff in cutoffs)}. The window was the last "
        f"{_numbers(params.lookback)} days. Systems were shown {'; or '.join(map(glossary.track, params.inputs))}."
    )
    if any(params.horizon):
        yield (
            f"The cutoff and the window were moved back by a horizon of {_numbers(params.horizon)} days. At a horizon "
            "above 0, no other item of the same report was shown."
        )
    if params.limit and manifest.prompts:
        yield (
            f"Agents ran on at most {params.limit:,} cases of each target, spread over participants with seed "
            f"{params.seed}, and baselines were scored on those cases too."
        )


def _folds(manifest: Manifest, known: Aggregates) -> Iterator[str]:
    history = any("history" in inputs.split("+") for inputs in known.run.params.inputs)
    own = " Where earlier reports were shown, a system could also adapt to the person's own." if history else ""
    if other := manifest.train_on:
        yield (
            f"Fitted systems learned from {other.cases.count:,} reports of another study (SHA-256 "
            f"{other.data.sha256}), and from none of these people.{own}"
        )
        return
    schemes = dict.fromkeys(folds.scheme(people) for _, people in known.run.sizes.values())
    yield f"Systems were fitted on other participants, by {listed(list(schemes), 'or')}.{own}"
    if "lens" in set(known.leaderboard["system"]):
        shares = listed([f"{share}%" for share in known.run.params.lens_split])
        yield f"lens was trained, validated and tested on {shares} of the participants."
    if manifest.programs:
        yield "Compiled programs were scored only on participants from whom they had not learned."


def _models(manifest: Manifest) -> Iterator[str]:
    for role, models, suffix in (("Answers", manifest.models, ""), ("Grades", manifest.judges, " as judge")):
        for name, revision in models.items():
            decoding = _decoding(manifest.decoding.get(name + suffix, {}))
            yield f"{role} were by {name}{f' ({revision})' if revision else ''}{decoding}."


def _decoding(sent: Mapping[str, Any]) -> str:
    parts = [
        f"{name} {_numbers(value, 'and') if isinstance(value, list) else value}"
        for name, value in sent.items()
        if value not in (None, [])
    ]
    return f", with {listed(parts)}" if parts else ""


def _prompted(manifest: Manifest) -> bool:
    return any(prompts.instructions for prompts in manifest.prompts.values())


def _prompts(manifest: Manifest) -> Iterator[str]:
    if _prompted(manifest):
        yield (
            f"Agents were DSPy programs of balmslab {manifest.versions['balmslab']}, or the study's own. Each prompt "
            "stated the task and the scale. The prompts hold participants' data, so they are identified here by hash."
        )
    for name, prompts in manifest.prompts.items():
        if prompts.instructions:
            instructions = listed([each[:12] for each in prompts.instructions])
            yield f"For {name}, the instructions were {instructions}, and all its prompts {prompts.sha256[:12]}."


def _statistics(known: Aggregates) -> Iterator[str]:
    board = known.leaderboard
    metrics = {"mae": "the mean absolute error (MAE)", "auroc": "the area under the ROC curve for a binary target"}
    comparators = board[board["is_comparator"]].drop_duplicates("inputs")
    fixed = [f"{row.system} with {glossary.track(row.inputs)}" for row in comparators.itertuples()]
    yield (
        f"The score was {listed([metrics[metric] for metric in board['metric'].unique()], 'or')}. A system's lift is "
        f"its gain, on the same cases, over a comparator that was fixed in advance: {'; '.join(fixed)}. A failed "
        f"prediction counted as the training median, and a system with over {MOST_FAILURES:.0%} of them was not ranked."
    )
    if (board["lift_against"] == "arima").any():
        yield "The lift of personal itself is over arima."
    if board["sensor_gain"].notna().any():
        yield "Whether the sensors help was tested against the same baseline, fitted again without them."
    yield (
        "Intervals are 95% and paired, from a jackknife that leaves out one participant at a time, with a t quantile. "
        "They are not corrected. Two-sided p-values were corrected by Holm's method at 5%, over all settings and "
        "targets, in three families: the agents, the baselines and the tests of the sensors. Pairs of systems, and "
        "the groups of each trait, were corrected apart."
    )


def _explanations(manifest: Manifest, known: Aggregates) -> Iterator[str]:
    if known.leaderboard["rationales"].notna().any():
        yield (
            "A grammar, and no model, turned each rationale into typed claims, which were checked by computation "
            "against the window that the agent was shown. The fault rate is the share of checked claims that were "
            "false. Claims that could not be read were counted apart."
        )
    if reader := known.run.params.claim_reader:
        yield f"{known.model_names.text(reader.model)} read the claims too. Only the reader_ columns rest on it."
    if known.judging:
        yield f"Judges graded the rationales under {_rubrics(manifest)}, and were tested on planted faults."


def _disclosure(known: Aggregates) -> Iterator[str]:
    withheld = f" For that, {counted(known.withheld, 'row')} of results went unreported." if known.withheld else ""
    yield f"No figure is of a group of under {SMALLEST_GROUP} people.{withheld}"


def _software(manifest: Manifest) -> list[str]:
    versions = [f"{name} {version}" for name, version in manifest.versions.items() if name != "platform"]
    return [f"The run finished on {manifest.created[:10]}, with {listed(versions)}."]


def _references(manifest: Manifest, cited: list[Any]) -> list[str]:
    own = (
        "The balmslab project. balmslab: testing LLM agents on wearable data against honest baselines. "
        f"Version {manifest.versions['balmslab']}."
    )
    return sorted({f"{each.removesuffix('.')}." for each in (own, *cited) if each})


def _rubrics(manifest: Manifest) -> str:
    return listed(
        [f"the rubric {name} (version {used.version})" for name, used in manifest.rubrics.items()] or ["none"]
    )


def _numbers(numbers: list[int], conjunction: str = "or") -> str:
    return listed(list(map(str, numbers)), conjunction)

"""Chunk RAG: the target day, and the three earlier days of the window that are most like it."""

import time
from dataclasses import dataclass

import dspy
import numpy as np

from balmslab.agents import embedder
from balmslab.agents.answer import answerer
from balmslab.agents.figures import number
from balmslab.agents.wording import describe_calendar, describe_person, describe_readings, describe_task
from balmslab.backbones.engine import active
from balmslab.backbones.journal import Record, key_of
from balmslab.cases.case import Case
from balmslab.data.scale import Scale

TOP = 3


@dataclass(frozen=True)
class Chunk:
    """A piece of memory. Only ``text`` is embedded: with a date in it, neighbouring days would always look alike."""

    day: int  # its position in the window, from 0
    level: str  # day, slot or summary
    text: str


class ReadSimilarDays(dspy.Signature):
    """You estimate how a person felt from their wearable and phone data."""

    task: str = dspy.InputField()
    person: str = dspy.InputField()
    calendar: str = dspy.InputField()
    similar_records: str = dspy.InputField(desc="the earlier records most like the latest one, nearest first")
    latest_record: str = dspy.InputField()


class Rag(dspy.Module):
    """Where the target day has no reading yet, the most recent day that has one is the query."""

    def __init__(self, scale: Scale, cot: bool = False) -> None:
        self.answer = answerer(ReadSimilarDays, scale, cot)

    def forward(self, case: Case) -> dspy.Prediction:
        days = day_chunks(case)
        latest = days[-1] if days else Chunk(case.lookback - 1, "day", "nothing was recorded")
        similar = retrieve(latest.text, self.memory(case, days[:-1]))
        return self.answer(
            task=describe_task(case),
            person=describe_person(case),
            calendar=describe_calendar(case),
            similar_records="\n".join(_shown(case, chunk) for chunk in similar) or "There are none.",
            latest_record=_shown(case, latest),
        )

    def memory(self, case: Case, earlier_days: list[Chunk]) -> list[Chunk]:
        """What can be retrieved, oldest first."""
        return earlier_days


def day_chunks(case: Case) -> list[Chunk]:
    """One chunk for each day of the window that has a reading."""
    recorded = case.recorded()
    texts = (describe_readings(case, {name: recorded[name][day] for name in recorded}) for day in range(case.lookback))
    return [Chunk(day, "day", text) for day, text in enumerate(texts) if text]


def retrieve(query: str, chunks: list[Chunk]) -> list[Chunk]:
    """The three chunks nearest by cosine, the more recent first among equals. The choice is journalled and traced."""
    if not chunks:
        return []
    engine, texts = active(), [chunk.text for chunk in chunks]
    request = {"backbone": embedder.REPOSITORY, "top": TOP, "texts": key_of({"query": query, "chunks": texts})}
    found = engine.client.remember(request, lambda: _nearest(query, texts))
    if found is None:  # a dry run
        return chunks[-TOP:]
    chosen = [chunks[position] for position in found["chosen"]]
    retrieved = [vars(chunk) | {"cosine": cosine} for chunk, cosine in zip(chosen, found["cosines"], strict=True)]
    engine.trace.add("retrieval", query=query, among=len(chunks), retrieved=retrieved, seconds=found["seconds"])
    return chosen


def _nearest(query: str, texts: list[str]) -> Record:
    start = time.thread_time()  # not the clock, which would count waiting for other threads' embeddings
    vectors = embedder.embed([query, *texts])
    cosines = (vectors[1:].astype(float) @ vectors[0]).round(6)
    chosen = np.argsort(cosines, kind="stable")[::-1][:TOP]
    seconds = round(time.thread_time() - start, 4)
    return {"chosen": chosen.tolist(), "cosines": cosines[chosen].tolist(), "seconds": seconds}


def _shown(case: Case, chunk: Chunk) -> str:
    label = case.reported[chunk.day]
    report = "" if np.isnan(label) else f" (earlier report of {case.target} on that day: {number(label)})"
    return f"Day {chunk.day + 1}, {case.dates[chunk.day]:%A %Y-%m-%d}: {chunk.text}{report}"

"""A backbone in use: its questions go through the journal and the budget before they reach the model."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from balmslab.backbones.budget import Budget
from balmslab.backbones.embedded import Embedded
from balmslab.backbones.endpoint import Endpoint
from balmslab.backbones.exchange import GREETING, Model, Question, Reply
from balmslab.backbones.journal import Journal, Record
from balmslab.backbones.pool import Pool
from balmslab.backbones.schemas import bounded
from balmslab.backbones.spec import SHORT_TEXT, Backbone
from balmslab.errors import UserError

RAISED_MAX_TOKENS = 16384
_BAD_START = 3  # one prompt may be refused for what it holds


class Client:
    """Shared by a run's threads. After an error that dooms every call, such as a wrong key, it makes no more.

    Args:
        spec: The backbone.
        model: What answers for it.
        journal: Where replies are looked up and kept.
        budget: The run's cap on tokens.
        preflight: Called before each call that the journal could not answer.
        concurrency: The most calls in flight. Further threads wait with their prompts ready.

    Attributes:
        revision: Of the model that has answered, in this run or in the journal.
        sent: How the requests behind the replies differed from the entry, under the manifest's keys.
    """

    def __init__(
        self,
        spec: Backbone,
        model: Model,
        journal: Journal,
        budget: Budget,
        preflight: Callable[[], None] | None = None,
        concurrency: int = 1,
    ) -> None:
        self.spec, self._model, self._journal, self._budget, self._preflight = spec, model, journal, budget, preflight
        self.shared: dict[str, Record] = {}
        self._differences: set[tuple[str, Any]] = set()
        self._settings = spec.model_dump(
            include={"response_format", "context", "reasoning_effort"}, exclude_defaults=True
        )
        self._stopped_by: UserError | None = None
        self._unanswered = self._owed = 0
        self._thinks_long, self._slots = False, threading.Semaphore(concurrency)
        own = [result for result in journal.results() if result.get("backbone") == spec.identity]
        self.revision: str = next((result["revision"] for result in own if result.get("revision")), "")
        self._answered = journal.has_answered(spec.identity)
        if not journal.replay and not spec.recorded:
            self._check_revision(self._model.revision())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._stopped_by = self._stopped_by or UserError("The run was stopped.")
        self._model.close()
        if self._owed and not error:
            print(
                f"{self._owed:,} of the calls to {self.spec.model} met a server error, and count as failures for now. "
                "Run again to ask just those.",
                file=sys.stderr,
            )

    @property
    def sent(self) -> dict[str, Any]:
        """Where ``max_tokens`` varied it is the largest, and None stands for the server's own limit."""
        caps = [value for name, value in self._differences if name == "max_tokens"]
        largest = {"max_tokens": None if None in caps else max(caps)} if caps else {}
        return dict(sorted(self._differences, key=repr)) | largest

    def ask(self, question: Question, replicate: int = 0) -> Reply:
        """The reply. Where a default's limit cut it off, it is asked for once more in a way that lets it finish.

        That is with more tokens, unless it was repeating itself. An embedded model that does so has its text fields
        cut short instead, so that it reaches the score.
        """
        embedded = self.spec.provider == "embedded"
        if embedded and self.spec.max_chars:
            question = replace(question, schema=bounded(question.schema, self.spec.max_chars))
        raised = replace(question, max_tokens=RAISED_MAX_TOKENS) if question.extensible else None
        short = None
        if embedded and not self.spec.max_chars and (schema := bounded(question.schema, SHORT_TEXT)) != question.schema:
            short = replace(question, schema=schema)

        asked = self._first(question, raised, short, replicate)
        reply = self._fetch(asked, replicate)
        if raised and asked is question and reply.needs_more_than(question.max_tokens):
            self._thinks_long |= reply.mostly_thinking
            if self._can_ask(raised, replicate):
                asked, reply = raised, self._fetch(raised, replicate)
        if short and asked is not short and reply.cut_off and self._can_ask(short, replicate):
            asked, reply = short, self._fetch(short, replicate)
        limits = {"max_tokens": RAISED_MAX_TOKENS} if asked is raised else {}
        limits |= {"max_chars": SHORT_TEXT} if asked is short else {}
        self._differences.update((limits | reply.sent).items())
        return reply

    def check(self) -> None:
        """Ask for a few tokens, and raise unless the model answers. It is no result, so it pins no revision."""

        def greet() -> Record:
            reply = self._live(GREETING)
            if reply.error and not reply.cut_off:
                raise UserError(f"{self.spec.identity} did not answer a first short call ({reply.error}).")
            tokens = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
            return {"backbone": self.spec.identity, **tokens}

        self.remember({"backbone": self.spec.identity, "preflight": True}, greet)

    def remember(self, request: Record, compute: Callable[[], Record]) -> Record:
        """The journal's result for a request, computed and journalled if it is new."""
        with self._stopping_on_error():
            return self._journal.fetch(request, compute, self._check_borrowed)

    def recall(self, request: Record) -> Record | None:
        """The journal's result for a request, if it has one of its own."""
        return self._journal.recall(request)

    def raise_if_stopped(self) -> None:
        """For callers whose own error handling may have swallowed the error that stopped this client."""
        if self._stopped_by:
            raise self._stopped_by

    def _first(self, question: Question, raised: Question | None, short: Question | None, replicate: int) -> Question:
        """A model that has run out of tokens while thinking is given more from the start, so as not to pay twice."""

        def held(each: Question) -> bool:
            return self._journal.holds(self._request(each, replicate))

        if raised and held(raised):
            return raised
        if raised and self._thinks_long and not self._journal.replay and not held(question):
            return raised
        return short if short and self._journal.replay and not held(question) and held(short) else question

    def _can_ask(self, question: Question, replicate: int) -> bool:
        return not self._journal.replay or self._journal.holds(self._request(question, replicate))

    def _request(self, question: Question, replicate: int) -> Record:
        return {"backbone": self.spec.identity, **self._settings, "replicate": replicate, **question.record()}

    def _fetch(self, question: Question, replicate: int) -> Reply:
        result = self.remember(self._request(question, replicate), lambda: self._call(question))
        return Reply(**{key: value for key, value in result.items() if key != "backbone"})

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self._stopped_by = self._stopped_by or error
            raise

    def _call(self, question: Question) -> Record:
        with self._slots, self._stopping_on_error():  # before the next in line can send
            reply = self._live(question)
            self._answered |= not reply.transient
            self._owed += reply.transient
            self._unanswered += reply.transient and not self._answered
            if self._unanswered >= _BAD_START:
                raise UserError(f"{self.spec.identity} has not answered once ({reply.error}).")
            self._check_revision(reply.revision)
        return {"backbone": self.spec.identity, **asdict(reply)}

    def _live(self, question: Question) -> Reply:
        self.raise_if_stopped()
        if self.spec.recorded:
            raise UserError("replies_from has no reply to one of the prompts.")
        _check_access(self.spec)
        if self._preflight:
            self._preflight()
        return self._budget.spend(question, self._model.ask)

    def _check_borrowed(self, result: Record) -> None:
        revision = result.get("revision") if result.get("backbone") == self.spec.identity else None
        self.revision = self.revision or revision or ""
        if revision and revision != self.revision:
            raise UserError(
                f"{self.spec.identity} is {self.revision!r} in this run, but the replies in replies_from are from "
                f"{revision!r}. One row must not mix two models: drop replies_from, or replay it in another folder."
            )

    def _check_revision(self, revision: str | None) -> None:
        self.revision = self.revision or revision or ""
        if revision and revision != self.revision:
            raise UserError(
                f"{self.spec.identity} is now {revision!r}, but the journal's replies are from {self.revision!r}. "
                "One row must not mix two models: choose another folder for this run, or replay the old one."
            )


def connect(
    spec: Backbone, *, timeout: float, retries: int, find: Callable[[str], Path] = Path, may_leave: bool = False
) -> Model:
    """The model behind a backbone, not yet started or contacted.

    Args:
        spec: The backbone. The caller has checked its ``addresses``.
        timeout: Seconds to wait for a reply.
        retries: Further attempts after a transient fault.
        find: Resolves the path of a GGUF file.
        may_leave: Whether a server on this machine may pass prompts on to a host that ``addresses`` does not show.
    """
    if spec.provider == "embedded":
        return Embedded(spec, find(spec.name).as_posix(), timeout=timeout, retries=retries)
    may_leave = may_leave or spec.hosted or spec.addresses != spec.servers
    return Pool(
        [
            Endpoint(spec, server, _key(spec, server), timeout=timeout, retries=retries, may_leave=may_leave)
            for server in spec.servers
        ]
    )


def _key(spec: Backbone, server: str) -> str:
    variable = spec.key_variable(server)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"The key in {variable} holds characters that no API key has.")
    return key


def _check_access(spec: Backbone) -> None:
    if not spec.api_base and spec.ambient_address:  # a stored run's params say `api_base: null`
        raise UserError(
            f"The entry for {spec.model} has an empty api_base, which means {spec.servers[0]}, but the environment "
            "names another server for that provider. Give the one that you mean as api_base."
        )
    if spec.hosted and not _key(spec, spec.servers[0]):
        variable = spec.key_variable(spec.servers[0]) or "that api_key_env names"
        raise UserError(f"{spec.model} needs an API key in the environment variable {variable}.")

"""A model behind an HTTP address."""

import json
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from balmslab.backbones.exchange import CUT_OFF, GREETING, Question, Reply
from balmslab.backbones.faults import Fault, Kind
from balmslab.backbones.spec import Backbone, is_remote
from balmslab.backbones.wire import Interrupted, Post, Wire
from balmslab.errors import UserError

_BACK_OFF = wait_exponential_jitter(multiplier=0.25, max=30, jitter=0.25)
_LONGEST_WAIT = 3600
_FAILURES_IN_A_ROW = 8
_CONNECT_SECONDS = 10
_TOKENS_A_TIMEOUT = 4096
_OLLAMA_PORT = 11434
_KEPT_TOKENS = 14  # how far past half its context Ollama's cut may fall, with the usual values of num_keep


class Unreachable(UserError):
    """Nothing listens at an endpoint's address."""


class _Transient(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, *, retry_after: float | None = None, unreachable: bool = False) -> None:
        super().__init__(message)
        self.retry_after, self.unreachable = retry_after, unreachable


class _Rejected(Exception):
    """The server will not take this request as it is set up now, though it may take others."""


class Endpoint:
    """Asks with retries, and sorts failures into those of one question and those that must stop the run.

    Args:
        spec: The backbone.
        address: One of its servers.
        key: What that server is sent as a key, which may be nothing.
        timeout: Seconds to wait for a reply.
        retries: Further attempts after a transient fault.
        may_leave: Whether prompts may leave this machine. If not, Ollama is asked where it runs the model.
    """

    def __init__(
        self, spec: Backbone, address: str, key: str, *, timeout: float, retries: int, may_leave: bool = True
    ) -> None:
        self._spec, self._address, self._has_key = spec, address, bool(key)
        self._timeout, self._retries = timeout, retries
        self._wire = Wire(spec, address, key)
        self._closed = threading.Event()
        self._reached = False
        self._failures_in_a_row = 0
        url = urlsplit(address)
        self._may_forward = not may_leave and (spec.provider.startswith("ollama") or url.port == _OLLAMA_PORT)
        plain = url.scheme == "http" and not is_remote(address)  # it meets no certificate, and they are slow to load
        self._http = httpx2.Client(
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else _certificates(),
            # A proxy from the environment would carry a loopback request, and the data in it, off the machine.
            trust_env=is_remote(address),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            timeout=timeout,
        )

    def ask(self, question: Question) -> Reply:
        attempts = Retrying(
            retry=retry_if_exception_type(_Transient),
            stop=stop_after_attempt(self._retries + 1) | self._never_reached,  # type: ignore[operator]
            wait=_wait,
            sleep=self._closed.wait,  # type: ignore[arg-type]
            reraise=True,
        )
        try:
            reply = attempts(self._attempt, question)
        except (_Transient, _Rejected) as failure:
            self._failures_in_a_row += 1
            if isinstance(failure, _Transient) and failure.unreachable:
                raise Unreachable(f"Cannot reach {self._where}: {failure}. Is the server running?") from None
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                if isinstance(failure, _Transient) or not self._takes_other_prompts(question):
                    raise UserError(f"{self._where} keeps failing: {failure}") from None
                self._failures_in_a_row = 0
            return Reply(error=f"server error: {failure}", transient=True)
        self._failures_in_a_row = 0
        return reply

    def close(self) -> None:
        self._closed.set()
        self._http.close()

    @property
    def _where(self) -> str:
        return f"{self._spec.model} at {self._address}"

    def _never_reached(self, state: RetryCallState) -> bool:
        """A wrong address is not worth a long wait."""
        return not self._reached and state.attempt_number >= 2

    def _takes_other_prompts(self, rejected: Question) -> bool:
        """Whether it is the prompts that are rejected. A rerun asks just those, and so meets them all in a row."""
        try:
            self._attempt(replace(rejected, messages=GREETING.messages, max_tokens=GREETING.max_tokens))
        except (_Transient, _Rejected):
            return False
        return True

    def _attempt(self, question: Question) -> Reply:
        if self._may_forward:
            self._refuse_cloud_model()
        capped = True
        while True:  # each turn gives up a parameter, of which there are few
            post = self._wire.write(question, capped=capped)
            outcome = self._post(post)
            if isinstance(outcome, Reply):
                if not outcome.error and self._wire.is_ollama and self._was_cut(question, outcome.prompt_tokens):
                    return replace(outcome, error=question.cut_message(outcome.prompt_tokens))
                return outcome
            if not self._wire.adapt(post, outcome):
                if not self._wire.cap_is_too_large(post, outcome):
                    return self._failure(post, outcome)
                capped = False

    def _was_cut(self, question: Question, tokens_read: int) -> bool:
        """A count at a round number may be Ollama's limit. It is, if a longer prompt comes to the same count."""
        if tokens_read < 255 or all((tokens_read + 1) % unit > _KEPT_TOKENS for unit in (256, 500)):
            return False
        *earlier, last = question.messages
        longer = [*earlier, last | {"content": last["content"] + "\nPlease go on."}]
        outcome = self._post(self._wire.write(replace(question, messages=longer, schema=None, max_tokens=1)))
        if isinstance(outcome, Fault) and outcome.kind is Kind.TRANSIENT:
            raise _Transient(str(outcome), retry_after=outcome.retry_after)
        return isinstance(outcome, Reply) and outcome.prompt_tokens == tokens_read

    def _post(self, post: Post) -> Reply | Fault:
        question, start = post.question, time.perf_counter()
        seconds = self._timeout * (max(1, question.max_tokens / _TOKENS_A_TIMEOUT) if question.extensible else 1)
        response = self._send("POST", self._wire.url, seconds, json.dumps(post.body).encode(), post.headers)
        if response.status_code != 200:
            return Fault.read(response.status_code, self._wire.scrubbed(response.text), response.headers)
        try:
            return self._wire.read(post, response.content, time.perf_counter() - start)
        except Interrupted as error:
            raise _Transient(str(error)) from None

    def _send(
        self, method: str, url: str, seconds: float, content: bytes | None = None, headers: dict[str, str] | None = None
    ) -> httpx2.Response:
        timeout = httpx2.Timeout(seconds, connect=_CONNECT_SECONDS)
        try:
            response = self._http.request(method, url, content=content, headers=headers, timeout=timeout)
        except (httpx2.RequestError, RuntimeError) as error:  # the second, once the client is closed
            if self._closed.is_set():
                raise UserError("The run was stopped.") from None
            message = self._wire.scrubbed(str(error)) or type(error).__name__
            if _is_about_a_certificate(error):
                raise UserError(
                    f"The certificate of {self._where} is not trusted: {message}. If your institution signs its own, "
                    "set SSL_CERT_FILE to its certificate authority's PEM file."
                ) from None
            refused = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError)
            self._reached |= not refused
            raise _Transient(message, unreachable=refused) from None
        self._reached = True
        return response

    def _failure(self, post: Post, fault: Fault) -> Reply:
        match fault.kind:
            case Kind.FILTERED:
                return Reply(error=f"prompt refused: {fault.message or fault.code}", sent=post.sent)
            case Kind.TOO_LONG:
                return Reply(error=f"prompt too long: {fault.message}")
            case Kind.CUT_OFF:
                read, written = post.question.estimated_tokens, post.question.max_tokens
                error = f"{CUT_OFF}: {fault.message}"
                return Reply(prompt_tokens=read, completion_tokens=written, error=error, sent=post.sent)
            case Kind.BAD_KEY:
                raise UserError(f"{self._where} {self._about_the_key()} It said: {fault.message}")
            case Kind.NO_CREDIT:
                raise UserError(
                    f"The account for {self._where} is out of credit or quota: {fault.message} "
                    "Every reply so far is in the journal; run again once there is more."
                )
            case Kind.NOT_FOUND:
                raise UserError(f"{self._where} was not found; check the model's name and address: {fault}")
            case Kind.REJECTED:
                raise _Rejected(str(fault))
        raise _Transient(str(fault), retry_after=fault.retry_after)

    def _about_the_key(self) -> str:
        variable = self._spec.key_variable(self._address)
        if self._has_key:
            return f"refused the key in {variable}."
        if variable:
            return f"wants a key, and {variable} is not set."
        return "wants a key. A provider's key goes only to that provider: name this server's variable in api_key_env."

    def _refuse_cloud_model(self) -> None:
        """A cloud model that was copied to another name has no tag to tell it by, but Ollama lists its host."""
        tags = self._wire.url.partition("/v1/chat/completions")[0] + "/api/tags"
        response = self._send("GET", tags, self._timeout)
        if response.status_code >= 500:
            raise _Transient(f"HTTP {response.status_code} from /api/tags")
        names = {self._spec.name.lower(), f"{self._spec.name.lower()}:latest"}
        with suppress(ValueError, TypeError, KeyError):  # some other server has Ollama's port
            for model in response.json()["models"]:
                if model["name"].lower() in names and (host := model.get("remote_host")):
                    raise UserError(
                        f"Ollama passes prompts for {self._spec.name} on to {host}, which is off this machine. "
                        "If participants' consent and the data's licence allow that, set allow_remote: true."
                    )
        self._may_forward = False


def _certificates() -> ssl.SSLContext:
    """The system's certificate authorities, or those of SSL_CERT_FILE."""
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise UserError(f"Cannot read the certificates that SSL_CERT_FILE or SSL_CERT_DIR names: {error}") from None


def _is_about_a_certificate(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _wait(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    return max(_BACK_OFF(state), min(getattr(failure, "retry_after", None) or 0, _LONGEST_WAIT))

"""Spreading a run's work over a Dask cluster. Workers compute; the journal, the budget and the keys stay here."""

import pickle
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import Any

import cloudpickle
import dask
import distributed
from distributed import Future, KilledWorker, Queue
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError, get_address_host

from balmslab import __version__
from balmslab.errors import UserError
from balmslab.study import own_code, workspace

Call = Callable[[Any], Any]
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1
_ATTEMPTS = 4
_LOOPBACK = ["127.0.0.1", "::1"]
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1TB"}  # a parcel is sent once, however large


class Parcel:
    """Work on its way to the workers, each of which opens it once.

    It travels as a task and is not scattered, so that the scheduler can hand it out again when a worker dies.
    """

    def __init__(self, work: Callable[..., Any]) -> None:
        self._bytes = _pickled(work)
        self._version, self._workspace, self._modules = __version__, workspace.root(), list(own_code.LOADED)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "work"}

    def do(self, *arguments: Any, job: bytes) -> Any:
        """Do one job. A user's own systems are in the workspace, if the machines share their files."""
        with own_code.importable(self._workspace):
            return self.work(*arguments, pickle.loads(job))

    @cached_property
    def work(self) -> Callable[..., Any]:
        if self._version != __version__:
            raise UserError(f"A worker has balmslab {__version__}, and this run has {self._version}.")
        for module in self._modules:  # a worker outlives a run, and the user may have edited them since
            own_code.reload_edited(module)
        work = pickle.loads(self._bytes)
        for module in self._modules:
            own_code.note_loaded(module)
        return work


class Cluster:
    """A scheduler in use. Unless data ``may_leave`` this machine, only workers on its loopback are given any."""

    def __init__(self, address: str, *, may_leave: bool, patience: float) -> None:
        self._address, self._patience = address, patience
        self._hosts = None if may_leave else _LOOPBACK
        self._busy, self._lock = Counter[str](), threading.Lock()
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError, ValueError) as error:
            raise UserError(f"Cannot reach the Dask scheduler at {address}: {error}. Is it running?") from None

    def close(self) -> None:
        self._client.close()

    def map(self, work: Call, jobs: Iterable[Any]) -> Iterator[Any]:
        """As the built-in ``map``. ``work`` is sent once, so it may hold much that the jobs share."""
        with self._errors():
            parcel = self._send(work)
            for future in [self._submit(self._hosts, _do, parcel, job) for job in jobs]:
                while not _ended(future):
                    self._workers()
                yield future.result()
                future.release()

    def with_callback(self, work: Callable[[Call, Any], Any], answer: Call) -> Call:
        """A function, safe in threads, that has a worker do ``work(ask, job)``.

        Whatever the worker asks is answered by ``answer``, in the calling thread. If the worker dies, another starts
        the job again.
        """
        with self._errors():
            parcel = self._send(work)

        def do(job: Any) -> Any:
            with self._errors():
                for _ in range(_ATTEMPTS):
                    with self._idlest() as worker, suppress(_WorkerLost):
                        return self._converse(worker, parcel, job, answer)
                raise self._deadly()

        return do

    def _converse(self, worker: str, parcel: Future, job: Any, answer: Call) -> Any:
        with closing(Queue(client=self._client)) as asked, closing(Queue(client=self._client)) as answered:
            future = self._submit([worker], _do_with_callback, parcel, job, asked.name, answered.name)
            try:
                while True:
                    if message := _next(asked):
                        finished, content = pickle.loads(message)
                        if finished:
                            return content
                        answered.put(pickle.dumps(answer(content)))
                    elif future.status in ("error", "cancelled"):
                        future.result()
                    elif worker not in self._workers():
                        raise _WorkerLost
            finally:
                future.release()

    @contextmanager
    def _idlest(self) -> Iterator[str]:
        """The worker with the fewest conversations. Dask counts a waiting job as none, and would put all on one."""
        workers = self._workers()
        with self._lock:
            worker = min(workers, key=self._busy.__getitem__)
            self._busy[worker] += 1
        try:
            yield worker
        finally:
            with self._lock:
                self._busy[worker] -= 1

    def _workers(self) -> list[str]:
        """The workers that may be given data. It waits for the first, which a batch queue may be slow to start."""
        deadline = time.monotonic() + self._patience
        if not (workers := self._client.nthreads()):
            print(f"Waiting for a worker of {self._address}", file=sys.stderr)
        while not workers:
            if time.monotonic() > deadline:
                raise UserError(f"{self._address} had no worker for {self._patience:g} s, which is `timeout`.")
            time.sleep(_POLL_SECONDS)
            workers = self._client.nthreads()
        if allowed := [worker for worker in workers if not self._hosts or get_address_host(worker) in self._hosts]:
            return allowed
        raise UserError(
            f"The workers of {self._address} are off this machine, as at {min(workers)}, and the data are real. "
            "If the participants' consent and the data's licence allow that, set allow_remote: true."
        )

    def _send(self, work: Callable[..., Any]) -> Future:
        self._workers()
        with dask.config.set(_QUIET):
            return self._client.submit(_deliver, Parcel(work), pure=False, workers=self._hosts)

    def _submit(self, to: list[str] | None, task: Callable[..., Any], parcel: Future, job: Any, *rest: str) -> Future:
        # As bytes, since Dask would search a job's lists and dataclasses for futures, and rebuild them.
        return self._client.submit(task, parcel, _pickled(job), *rest, pure=False, workers=to)

    def _deadly(self) -> UserError:
        return UserError(f"Several workers of {self._address} died on one job, perhaps for lack of memory.")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise self._deadly() from None
        except ImportError as error:
            raise UserError(f"A worker of {self._address} lacks code that this run uses: {error}.") from error
        except (OSError, FutureCancelledError) as error:
            if self._client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise UserError(f"Lost the Dask scheduler at {self._address}. Run again to go on.") from None


class _WorkerLost(Exception):
    pass


def _pickled(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except (TypeError, pickle.PicklingError) as error:
        raise UserError(f"With `scheduler` set, a system must be picklable, and one is not: {error}.") from error


def _ended(future: Future) -> bool:
    with suppress(TimeoutError):
        future.exception(timeout=_POLL_SECONDS)
    return future.done()


def _next(queue: Queue) -> bytes | None:
    """The next message, or None if none comes for a while."""
    with suppress(TimeoutError):
        return queue.get(timeout=_POLL_SECONDS)
    return None


def _deliver(parcel: Parcel) -> Parcel:
    return parcel


def _do(parcel: Parcel, job: bytes) -> Any:
    return parcel.do(job=job)


def _do_with_callback(parcel: Parcel, job: bytes, asked: str, answered: str) -> None:
    """The result goes home as the last message, so that it cannot be lost with this worker."""
    client, task = distributed.get_client(), distributed.get_worker().state.tasks[distributed.worker.thread_state.key]
    distributed.secede()  # most of a job is waiting for a model, so `concurrency` bounds them and threads do not
    with closing(Queue(asked, client)) as questions, closing(Queue(answered, client)) as answers:

        def ask(question: Any) -> Any:
            questions.put(pickle.dumps((False, question)))
            while task.state != "cancelled":
                if reply := _next(answers):
                    return pickle.loads(reply)
            raise UserError("The run was stopped.")

        questions.put(pickle.dumps((True, parcel.do(ask, job=job))))

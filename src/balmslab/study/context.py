"""What a stage works with: its params, the run's journal and models, and the cluster if there is one."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from balmslab.backbones.budget import Budget
from balmslab.backbones.journal import Journal
from balmslab.backbones.spec import Backbone, is_remote
from balmslab.errors import UserError
from balmslab.study import workspace
from balmslab.study.params import Params

if TYPE_CHECKING:
    from balmslab.backbones.client import Client
    from balmslab.study.cluster import Cluster


class Context:
    """Every model of a stage is opened here, so all share one journal and budget, and none escapes the guard.

    Args:
        run: The experiment.
        params: Its params, or those of them that the stage may read.
        backbones: All that the run will call. Each is tried before the first call that the journal cannot answer.

    Attributes:
        checks: Whatever else must not raise before that call.
    """

    def __init__(self, run: Any, params: Any = None, backbones: Iterable[Backbone] = ()) -> None:
        self.run, self.params = run, params or run.params
        self.revisions: dict[str, str] = {}
        self.sent: dict[str, dict[str, Any]] = {}
        self.checks: list[Callable[[], object]] = []
        self._untried, self._preflight_lock = [each for each in backbones if not each.recorded], threading.Lock()
        self._preflight_error: UserError | None = None

    @cached_property
    def journal(self) -> Journal:
        borrow = workspace.find(self.params.replies_from) if self.params.replies_from else None
        return Journal(self.run.folder.journal, replay=self.params.replay, borrow=borrow)

    @contextmanager
    def client(self, backbone: Backbone) -> Iterator["Client"]:
        with ExitStack() as opened:  # so that Ctrl-C also ends a server that the preflight is waiting for
            client = opened.enter_context(self._open(backbone, partial(self._preflight, backbone, opened)))
            yield client
        self.sent[backbone.identity] = client.sent
        if backbone.provider == "embedded" and not backbone.recorded and client.revision:
            self.revisions[backbone.name] = client.revision

    @contextmanager
    def cluster(self, *, simulated: bool) -> Iterator["Cluster | None"]:
        """The cluster, or None for a local run. A replay is always local."""
        params = self.params
        if params.scheduler is None or params.replay:
            yield None
            return
        from balmslab.study.cluster import Cluster

        check_remote([params.scheduler], simulated=simulated, allow_remote=params.allow_remote)
        may_leave = simulated or params.allow_remote
        with closing(Cluster(params.scheduler, may_leave=may_leave, patience=params.timeout)) as cluster:
            yield cluster

    def map(self, work: Callable[[Any], Any], jobs: Iterable[Any], *, simulated: bool = False) -> Generator[Any]:
        """As the built-in ``map``, on the cluster if there is one."""
        with self.cluster(simulated=simulated) as cluster:
            yield from (cluster.map if cluster else map)(work, jobs)

    def _open(self, backbone: Backbone, preflight: Callable[[], None] | None = None) -> "Client":
        from balmslab.backbones.client import Client, connect

        params, simulated = self.params, self.run.all_simulated
        check_backbones(params, [backbone], simulated=simulated)
        may_leave = simulated or params.allow_remote
        model = connect(
            backbone, timeout=params.timeout, retries=params.retries, find=workspace.find, may_leave=may_leave
        )
        return Client(backbone, model, self.journal, self._budget, preflight, params.concurrency)

    def _preflight(self, caller: Backbone, opened: ExitStack) -> None:
        """Find now what would otherwise stop the run after it has paid. The caller's own call is its trial."""
        with self._preflight_lock:
            if self._preflight_error:
                raise self._preflight_error
            try:
                while self.checks:
                    self.checks.pop()()
                while self._untried:
                    other = self._untried.pop(0)
                    if other.identity != caller.identity and not self.journal.has_answered(other.identity):
                        with opened.push(self._open(other)) as client:
                            client.check()
            except UserError as error:
                self._preflight_error = error
                raise

    @cached_property
    def _budget(self) -> Budget:
        spent = sum(each.get("prompt_tokens", 0) + each.get("completion_tokens", 0) for each in self.journal.results())
        return Budget(self.params.token_budget, spent)


def check_backbones(params: Params, backbones: Iterable[Backbone], *, simulated: bool) -> None:
    """``check_remote`` for the backbones that a run will call. A replay calls none."""
    addresses = [] if params.replay else [address for backbone in backbones for address in backbone.addresses]
    check_remote(addresses, simulated=simulated, allow_remote=params.allow_remote)


def check_remote(addresses: Iterable[str], *, simulated: bool, allow_remote: bool) -> None:
    """Raise if real data would go to one of ``addresses`` unallowed. It reads their text, and contacts nothing."""
    remote = next(filter(is_remote, addresses), None)
    if remote and not simulated and not allow_remote:
        raise UserError(
            f"This run would send real participants' data to {remote}, which is off this machine. "
            "If their consent and the data's licence allow that, set allow_remote: true."
        )

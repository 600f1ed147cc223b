"""The one kernel in which a run's notebooks execute. Sharing it saves each of them some seconds of imports."""

import asyncio
from pathlib import Path
from typing import Any, Self

from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop

# A kernel is interrupted on shutdown, and logs that as an error.
_QUIET = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.hist_file=:memory:"]
# Imported while the caller imports papermill. Modules are no garbage, so the collector need never look at them.
_AHEAD = "import gc; gc.disable(); import balmslab.api, seaborn; gc.freeze(); gc.enable()"


class Kernel(KernelManager):
    """It runs in this interpreter, whatever else is registered as ``python3``."""

    def __init__(self) -> None:
        super().__init__(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.client_factory = AsyncKernelClient  # the kind that papermill drives
        self._lent: Any = None

    def __enter__(self) -> Self:
        self.start_kernel(extra_arguments=[*_QUIET, f"--IPKernelApp.exec_lines=exec({_AHEAD!r}, {{}})"])
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._lent:
            self._lent.stop_channels()
        # After Ctrl-C a cell's task is still waiting. It will see the kernel go, and asyncio would log that unread.
        for task in asyncio.all_tasks(ensure_event_loop()):
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        self.shutdown_kernel(now=error is not None)

    def client(self, **options: Any) -> Any:
        self._lent = super().client(**options)
        return self._lent

    def cleared(self) -> Self:
        """Ready for the next notebook: with no variables, and in the folder where the run began."""
        if self._lent:
            self._lent.stop_channels()
            own = self.blocking_client()
            own.start_channels(hb=False)
            code = f"import os; os.chdir({str(Path.cwd())!r}); get_ipython().reset()"
            own.execute(code, silent=True, store_history=False, reply=True)
            own.stop_channels()
        return self

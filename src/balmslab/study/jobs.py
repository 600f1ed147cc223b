"""Running jobs with bounded concurrency."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from balmslab.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], concurrency: int, done: Callable[[], object]
) -> list[Result]:
    """``work`` of each job, in the jobs' order, calling ``done`` as each ends.

    The first error cancels the jobs that have not begun. Those in flight are awaited, since their replies are paid
    for and belong in the journal, unless it was Ctrl-C.
    """
    pool = ThreadPoolExecutor(concurrency)
    wait = True
    try:
        futures = [pool.submit(work, job) for job in jobs]
        for future in as_completed(futures):
            future.result()
            done()
        return [future.result() for future in futures]
    except KeyboardInterrupt:
        wait = False
        raise
    finally:
        pool.shutdown(wait=wait, cancel_futures=True)


def with_progress(label: str, work: Callable[[Job], Result], jobs: Sequence[Job], concurrency: int) -> list[Result]:
    """``run_jobs`` under a progress bar of its own."""
    with progress(label=label, unit="call", total=len(jobs)) as bar:
        return run_jobs(work, jobs, concurrency, bar.update)

"""The process that serves an embedded model: ``python -m balmslab.backbones.llama FILE PORT CONTEXT``.

It ends when its standard input closes, so that it cannot outlive balmslab, however balmslab ends.
"""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import psutil

KEY_VARIABLE = "LLAMA_API_KEY"  # not an argument, which other users of the machine could read
PROGRAM_VARIABLE = "BALMSLAB_LLAMA_SERVER"
_GPU = re.compile(r"^\s+(?!BLAS|CPU)\w+: .*\([1-9]\d* MiB", re.MULTILINE)  # a line of --list-devices


def main(file: str, port: str, context: str) -> None:
    threads = int(os.environ.get("LLAMA_ARG_THREADS") or _idle_cores())
    if program := faster_program():
        _run_program(program, file, port, context, threads)
    else:
        watcher = _when_input_closes(lambda: os._exit(0))
        _server = _start_binding(file, int(port), int(context), threads)
        watcher.join()


def faster_program() -> str | None:
    """The ``llama-server`` to run, or None for the binding.

    One on PATH wins if it has a GPU and the binding has none. On a CPU the binding is as fast or faster, since
    packaged builds may lack its vector kernels. Timing them instead would let the load decide a run's wording.
    """
    if chosen := os.environ.get(PROGRAM_VARIABLE):
        return chosen
    program = shutil.which("llama-server")
    if not program:
        return None
    try:
        import xllamacpp
    except ImportError:
        return program
    binding_has_gpu = any("GPU" in device["type"].name for device in xllamacpp.get_device_info())
    return program if not binding_has_gpu and _has_gpu(program) else None


def _has_gpu(program: str) -> bool:
    try:
        listed = subprocess.run([program, "--list-devices"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(_GPU.search(listed.stdout.decode(errors="replace")))


def _when_input_closes(stop: Callable[[], object]) -> threading.Thread:
    watcher = threading.Thread(target=lambda: (os.read(0, 1), stop()), daemon=True)
    watcher.start()
    return watcher


def _idle_cores() -> int:
    """Threads wait for each other many times a token, so one that shares its core makes all of them crawl."""
    load = psutil.cpu_percent(interval=0.3, percpu=True)
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(load))
    idle = sum(1 - load[core] / 100 for core in allowed if core < len(load))
    return max(1, min(round(idle), psutil.cpu_count(logical=False) or 1))


def _run_program(program: str, file: str, port: str, context: str, threads: int) -> None:
    options = {"--model": file, "--port": port, "--ctx-size": context, "--threads": str(threads)}
    options |= {"--host": "127.0.0.1", "--parallel": "1", "--cache-ram": "0", "--poll": "0"}
    command = [program, *(word for option in options.items() for word in option), "--jinja", "--no-webui", "--no-slots"]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    _when_input_closes(server.kill)
    sys.exit(server.wait())


def _start_binding(file: str, port: int, context: int, threads: int) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = file
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [os.environ[KEY_VARIABLE]]
    params.cors_origins, params.cors_origins_explicit, params.cors_credentials = "http://127.0.0.1", True, False
    params.ui = params.endpoint_slots = params.ctx_shift = False
    params.n_ctx, params.n_parallel, params.cache_ram_mib, params.use_jinja = context, 1, 0, True
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads, cpu.poll = threads, 0
    return xllamacpp.Server(params)


if __name__ == "__main__":
    main(*sys.argv[1:])

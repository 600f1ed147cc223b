"""The harness's own cost: 1,448 health_llm calls to a scripted server that takes 200 ms, with the journal on."""

import json
import os
import sys
import time

from measuring import HERE, Row, paper_keys, timed
from support.server import ScriptedServer

import balmslab
from balmslab.backbones import journal

IN_FLIGHT, LATENCY = 32, 0.2
INSPECT = os.environ.get("PEERS_PYTHON", HERE.parent / ".venv" / "peers" / "bin" / "python")
OFFLINE = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "true"}  # or importing DSPy downloads a price list
STAGE = """import json, sys, time, balmslab
run = balmslab.Run(**json.loads(sys.argv[1]))
start = time.perf_counter()
run.predict_agents()
print(time.perf_counter() - start)"""


def slow(call):
    time.sleep(LATENCY)
    return {"score": 3}


def rows(pmdata, folder):
    with ScriptedServer(slow) as server:
        keys = paper_keys(pmdata, folder) | {"agents": ["health_llm"], "backbones": [server.backbone]}
        run = balmslab.Run(**keys)
        run.ingest()
        whole, stage = timed(sys.executable, "-c", STAGE, json.dumps(keys | {"concurrency": IN_FLIGHT}))
        prompts = [record["request"]["messages"] for record in journal.read(run.folder.journal)]
        (folder / "prompts.json").write_text(json.dumps(prompts))
        peers = []
        for name, python, script in [("Inspect AI", INSPECT, "inspect"), ("`dspy.Evaluate`", sys.executable, "dspy")]:
            server.calls.clear()
            words = HERE / "peers" / f"{script}_calls.py", folder / "prompts.json", server.url, IN_FLIGHT
            peers.append(f"{name} {timed(python, *words, env=OFFLINE)[0]:.1f} s")
            if len(server.calls) != len(prompts):
                sys.exit(f"{name} made {len(server.calls)} calls, not {len(prompts)}.")
    limit = len(prompts) * LATENCY / IN_FLIGHT
    ratio = float(stage) / limit
    yield Row(
        f"{len(prompts):,} calls of 200 ms, {IN_FLIGHT} in flight (limit {limit:.2f} s)",
        f"agent stage {float(stage):.1f} s, {ratio:.2f} times the limit; whole process {whole:.1f} s",
        "whole processes: " + ", ".join(peers),
        "1.2 times the limit",
        ratio <= 1.2,
    )

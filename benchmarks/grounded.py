"""How the prompts of grounded and health_llm grow with the look-back, in SmolLM2's tokens, on simulated people.

python benchmarks/grounded.py

No model is called: the replies are scripted, and only the prompts are measured. It exits with 1 if grounded's
prompts at 365 days are over 1.2 times those at 14.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from tokenizers import Tokenizer

import balmslab
from balmslab.backbones import hub

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.server import ScriptedServer
from support.traces import events

MOST_GROWTH = 1.2


def main():
    folder = hub.download("HuggingFaceTB/SmolLM2-135M-Instruct", ["tokenizer.json"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    keys = {
        "sim_people": 4,
        "sim_days": 400,
        "inputs": "sensors+history",
        "lookback": [14, 365],
        "calibration_cases": 0,
    }
    with ScriptedServer() as server, tempfile.TemporaryDirectory() as out:
        run = balmslab.Run(**keys, agents=["grounded", "health_llm"], backbones=server.backbone, out=out)
        run.agent_rows = {"stress": run.cases[0].table.groupby("participant").tail(5).index.to_numpy()}
        predictions = run.predict_agents().query("backbone != ''")

    def prompt_tokens(prediction):
        messages = (message for call in events(prediction, "call") for message in call["messages"])
        return sum(len(tokenizer.encode(message["content"]).ids) for message in messages)

    tokens = predictions.assign(tokens=predictions.apply(prompt_tokens, axis=1))
    means = pd.pivot_table(tokens, "tokens", "system", "lookback")
    growth = means[365] / means[14]
    print(means.assign(growth=growth).round(2))
    sys.exit(bool(growth["grounded"] > MOST_GROWTH))


if __name__ == "__main__":
    main()

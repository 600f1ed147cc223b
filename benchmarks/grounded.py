"""The grounded agent on simulated people, with scripted backbones. Exits with 1 if a target is missed.

python benchmarks/grounded.py [COHORTS]

It measures how much of an oracle's gain the blend keeps, what a useless model costs, and how the prompts of grounded
and health_llm grow with the look-back, in SmolLM2's tokens. No model is called.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from tokenizers import Tokenizer

import balmslab
from balmslab.backbones import hub

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.forecasters import at_random, forecaster, knowing
from support.server import ScriptedServer
from support.traces import events

MOST_GROWTH, LEAST_KEPT, MOST_COST = 1.2, 0.7, 0.01
KEYS = {"inputs": "sensors+history", "baselines": [], "agents": "grounded", "lookback": 7, "limit": 240}


def errors(seed):
    """The MAE of the prior, the blend and the backbone alone, for each scripted backbone."""
    with ScriptedServer() as server, tempfile.TemporaryDirectory() as out:
        oracle = knowing(balmslab.Run(**KEYS, seed=seed, out=out).cases[0], "best")
        scripts = {"oracle": forecaster(oracle), "random": forecaster(at_random), "constant": forecaster(lambda _: 4)}
        for name, server.script in scripts.items():
            run = balmslab.Run(**KEYS, seed=seed, out=out, backbones=server.backbone | {"model": f"openai/{name}"})
            table = run.predict_agents()
            alone = table[table["variant"] == "unblended"]
            if name == "oracle" and (alone["prediction"] != alone["best"]).any():
                sys.exit("The scripted oracle mistook one case for another.")
            mae = (table["prediction"] - table["label"]).abs().groupby(table["variant"]).mean()
            yield {
                "backbone": name,
                "seed": seed,
                "prior": mae["no_model"],
                "blend": mae[""],
                "alone": mae["unblended"],
            }


def blending(cohorts):
    table = pd.DataFrame(row for seed in range(cohorts) for row in errors(seed))
    print(table.round(3).to_string(index=False))
    means = table.groupby("backbone").mean()
    gains = means["prior"] - means["blend"]
    kept, cost = gains["oracle"] / (means["prior"] - means["alone"])["oracle"], -gains.drop("oracle").min()
    print(f"The oracle keeps {kept:.0%} of its gain, and a useless model costs at most {cost:.4f} of MAE.")
    return kept >= LEAST_KEPT and cost <= MOST_COST


def flatness():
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
        predictions = run.predict_agents().query("backbone != '' and variant == ''")

    def prompt_tokens(prediction):
        messages = (message for call in events(prediction, "call") for message in call["messages"])
        return sum(len(tokenizer.encode(message["content"]).ids) for message in messages)

    tokens = predictions.assign(tokens=predictions.apply(prompt_tokens, axis=1))
    means = pd.pivot_table(tokens, "tokens", "system", "lookback")
    growth = means[365] / means[14]
    print(means.assign(growth=growth).round(2))
    return growth["grounded"] <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not all([blending(int(sys.argv[1]) if sys.argv[1:] else 5), flatness()]))

# What the notebooks own_agent and optimise run: a simulated cohort, replaying a small model's recorded replies.
out: outputs/demo
dataset: simulated
inputs: sensors+history
channels: wearable
lookback: 7

agents: [health_llm, grounded]
cot: true
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, max_chars: 400}]
limit: 6
calibration_cases: 0
probes: 1
optimiser_cases: 6

replies_from: params/demo.jsonl
replay: true

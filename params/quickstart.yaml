# The whole pipeline in a few minutes, with no data to fetch and no key: a simulated cohort and a very small model.
out: outputs/quickstart
dataset: simulated
inputs: sensors+history
lookback: 7

agents: [health_llm, grounded]
cot: [false, true]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 6
calibration_cases: 0  # to be quick; grounded then keeps the score of personal

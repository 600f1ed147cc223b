# What notebooks 01 to 05 run as committed: a simulated cohort, and the recorded replies of a 2B model.
out: outputs/recorded
dataset: simulated
inputs: sensors+history
lookback: 7

agents: [health_llm]
cot: true
backbones: [embedded/ibm-granite/granite-3.3-2b-instruct]
limit: 16
probes: 1

replies_from: params/recorded.jsonl
replay: true

# The whole pipeline in a few minutes, with no data to fetch and no key. The cohort is simulated. A very small model runs
# live, and a 2B model's recorded replies show what the audit finds in one that cites figures.
out: outputs/quickstart
dataset: simulated
inputs: sensors+history
lookback: 7

agents: [health_llm]
cot: true
backbones:
  - {model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}
  - {model: embedded/ibm-granite/granite-3.3-2b-instruct, recorded: true}
replies_from: params/recorded.jsonl
limit: 16

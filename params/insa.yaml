# Evening stress from 1 to 5 on INSA-home, from the nights and the days before each diary.
out: outputs/insa
dataset: insa
data: data/insa
target: stress  # or worry, or mood
inputs: [sensors, sensors+history]
lookback: 7
channels: core
channel_sets:
  core: [steps, sleep_minutes, sleep_efficiency, deep_sleep_minutes, nrem_heart_rate]

agents: [health_llm]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 93

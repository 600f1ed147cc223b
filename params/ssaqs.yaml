# Daily stress from 0 to 100 on SSAQS, from what the watch had recorded by the time of each evening's report.
out: outputs/ssaqs
dataset: ssaqs
data: data/ssaqs
target: stress  # or anxiety
inputs: [sensors, sensors+history]
lookback: 7
channels: core
channel_sets:
  core: [steps, sleep_score, deep_sleep_minutes, hrv_rmssd]

agents: [health_llm]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 35

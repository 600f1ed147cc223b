# Daily stress on PMData: every baseline on the BALMS paper's 1,448 samples, and a small local model on 56 of them.
out: outputs/pmdata
dataset: pmdata
data: data/pmdata
target: stress
protocol: balms
inputs: sensors+history
lookback: 14
channels: paper
channel_sets:
  paper: [steps, calories, resting_hr, sleep_minutes]

agents: [health_llm]
cot: [false, true]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, max_chars: 400}]
limit: 56

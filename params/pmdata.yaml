# Daily stress on PMData: every baseline on the BALMS paper's 1,448 samples, and the default 2B model on 42 of them.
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
cot: true
backbones: [embedded/ibm-granite/granite-3.3-2b-instruct]
limit: 42

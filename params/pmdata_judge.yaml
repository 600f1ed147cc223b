# The 2B model judges six of its own rationales, and is tested on faults planted in six others.
out: outputs/pmdata_judge
dataset: pmdata
data: data/pmdata
target: stress
protocol: balms
inputs: sensors+history
lookback: 14
channels: paper
channel_sets:
  paper: [steps, calories, resting_hr, sleep_minutes]

baselines: [personal]
agents: [health_llm]
cot: true
backbones: [embedded/ibm-granite/granite-3.3-2b-instruct]
limit: 6
judges: [embedded/ibm-granite/granite-3.3-2b-instruct]
judge_reasons: false  # a reason for each score would take four times as long

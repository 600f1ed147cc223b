# grounded and rag on 14 real cases with the 2B model, beside personal.
out: outputs/pmdata_grounded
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
agents: [grounded, rag]
cot: true
backbones: [embedded/ibm-granite/granite-3.3-2b-instruct]
limit: 14
calibration_cases: 0  # each costs as much as a case. grounded then keeps the score of personal, and unblended has the model's

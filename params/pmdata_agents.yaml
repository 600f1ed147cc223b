# Each of the paper's agents on four real cases with the 2B model. It shows how they fail, and is too small to rank them.
out: outputs/pmdata_agents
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
agents: [health_llm, rag, raptor, phia, phia_repl]
cot: true
max_steps: 4
backbones: [embedded/ibm-granite/granite-3.3-2b-instruct]
limit: 4

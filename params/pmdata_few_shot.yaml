# Do two good examples make a small model cite evidence? Compiled on the dev participants, and scored on the rest.
out: outputs/pmdata_few_shot
notebooks: [optimise]
dataset: pmdata
data: data/pmdata
target: stress
protocol: balms
inputs: sensors+history
lookback: 14
channels: paper
channel_sets:
  paper: [steps, calories, resting_hr, sleep_minutes]

baselines: []
agents: [health_llm]
cot: true
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, max_chars: 400}]
optimiser: few_shot
optimiser_cases: 12
limit: 28

# Every agent on a few real cases with the smallest model. It proves the pipeline, and measures nothing about paradigms.
out: outputs/pmdata_agents
dataset: pmdata
data: data/pmdata
target: stress
protocol: balms
inputs: sensors+history
lookback: 7
channels: paper
channel_sets:
  paper: [steps, calories, resting_hr, sleep_minutes]

agents: [health_llm, rag, raptor, phia, phia_repl]
cot: [false, true]
max_steps: 3
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 8

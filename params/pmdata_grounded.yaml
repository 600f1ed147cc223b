# The grounded agent on 100 real cases with the smallest model, beside personal and itself with no model.
out: outputs/pmdata_grounded
dataset: pmdata
data: data/pmdata
target: stress
protocol: balms
inputs: sensors+history

baselines: [personal]
agents: [grounded]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 100
calibration_cases: 32

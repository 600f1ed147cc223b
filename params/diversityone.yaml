# Evening mood ("How was your day?", where 1 is best) on one site of DiversityOne. The BALMS paper uses Mongolia.
out: outputs/diversityone
dataset: diversityone
data: data/diversityone
target: mood
protocol: balms
inputs: [sensors, sensors+history]
lookback: 7

agents: [health_llm]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, max_chars: 400}]
limit: 56

# Does the phone add anything to the wearable?
# As shipped it runs anywhere, on simulated data. For a finding, set dataset, data, backbones and a larger limit.
out: outputs/sensor_sets
dataset: simulated
lookback: 7
channels: [all, wearable]

agents: [health_llm, rag]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 12

# Can an agent find a day in its window? Questions with computed answers, against the window's length.
# As shipped it runs anywhere, on simulated data. For a finding, set dataset, data, backbones and more probes.
out: outputs/probes
dataset: simulated
lookback: [7, 14, 28]
channels: wearable

baselines: []
agents: [health_llm, rag]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 1
probes: 5

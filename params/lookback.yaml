# Does a longer window help? MAE, tokens and latency against its length.
# As shipped it runs anywhere, on simulated data. For a finding, set dataset, data, backbones and a larger limit.
out: outputs/lookback
dataset: simulated
lookback: [3, 7, 14, 28]

agents: [health_llm, rag]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 12

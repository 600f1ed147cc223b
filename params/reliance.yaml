# Does an agent read the sensors at all? It is given another person's window, or the days shuffled.
# As shipped it runs anywhere, on simulated data. For a finding, set dataset, data, backbones and a larger limit.
out: outputs/reliance
dataset: simulated
lookback: 7
variants: [plain, other_person, shuffled_days]

agents: [health_llm, rag]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
limit: 12

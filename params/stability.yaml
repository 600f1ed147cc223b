# How much of a score is owed to the wording of the task, and how much to the luck of decoding?
# As shipped it replays a real model's recorded replies, on simulated data. For a finding, set dataset, data, backbones
# and a larger limit, and drop the last two keys. With cot: true and two or more judges, the judge is a third source.
out: outputs/stability
notebooks: [stability]
dataset: simulated
lookback: 4
channels: few
channel_sets: {few: [sleep_minutes, resting_hr]}
baselines: [mean, median]

agents: [health_llm]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}]
variants: [plain, paraphrase_1, paraphrase_2, paraphrase_3, paraphrase_4]
replicates: 3
limit: 12

replies_from: params/stability.jsonl
replay: true

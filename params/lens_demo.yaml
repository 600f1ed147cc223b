# What notebooks/lens.ipynb runs as committed: lens_shapes.yaml, replaying what the trained model wrote.
out: outputs/lens_demo
notebooks: [lens]
dataset: balmslab.lens.shapes:read
sim_people: 80
sim_days: 112
lookback: 7

baselines: [ridge]
agents: [lens]
lens_chat: false
lens_patch: 16
lens_lora_rank: 8
lens_steps: [120, 250]
lens_text_tuned: true
lens_text_rival: {model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}
lens_rival_limit: 36

replies_from: params/lens_demo.jsonl
replay: true

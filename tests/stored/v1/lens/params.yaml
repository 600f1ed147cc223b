dataset: balmslab.lens.shapes:read
data: null
target: null
scale: null
columns: {}
reports: null
sensors: null
items: {}
timezone: null
utc: false
date_order: null
decimal: null
cohorts: []
seed: 0
sim_people: 6
sim_days: 21
sim_effect: 1.0
rubrics: []
constructs: []
judge_reasons: true
rated: []
support_questions: null
support_instructions: Someone has written to you about a trouble of theirs. Reply
  to them with support, in one paragraph.
lens_items: []
lens_hours: 4
lens_split: [70, 15, 15]
lens_rewriter: null
lens_backbone: llama
lens_chat: true
lens_patch: 16
lens_lora_rank: 16
lens_steps: [2, 4]
lens_batch: 4
lens_learning_rate: 0.001
lens_text_rival: null
lens_chart_rival: null
lens_rival_limit: null
lens_bertscore: null
protocol: all
split: all
cutoff: [end_of_day]
lookback: [7]
channels: [all]
channel_sets: {}
inputs: [sensors]
baselines: []
agents: [lens]
cot: [false]
variants: [plain]
max_steps: 10
backbones:
- {model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, api_base: null, api_key_env: null,
  response_format: json_schema, max_tokens: 1024, temperature: null, context: 8192,
  max_chars: 400}
programs: []
optimiser: few_shot
optimiser_cases: 24
calibration_cases: 64
judges: []
probes: 0
limit: null
replicates: 1
allow_unconfined_code: false

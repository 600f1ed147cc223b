dataset: simulated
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
sim_people: 5
sim_days: 14
sim_effect: 1.0
rubrics: [mentalalign]
constructs: [empathy]
judge_reasons: true
rated: []
support_questions: null
support_instructions: Someone has written to you about a trouble of theirs. Reply
  to them with support, in one paragraph.
lens_items: []
lens_hours: 48
lens_split: [70, 15, 15]
lens_rewriter: null
lens_backbone: HuggingFaceTB/SmolLM2-135M-Instruct
lens_chat: true
lens_patch: 8
lens_lora_rank: 16
lens_steps: [60, 240]
lens_batch: 4
lens_learning_rate: 0.001
lens_text_rival: null
lens_chart_rival: null
lens_rival_limit: null
lens_bertscore: distilbert/distilbert-base-uncased
protocol: all
split: all
cutoff: [report_time]
lookback: [4]
channels: [wearable]
channel_sets: {}
inputs: [sensors+history]
baselines: [mean, ridge]
agents: [health_llm]
cot: [true]
variants: [plain]
max_steps: 10
backbones:
- {model: openai/scripted, api_base: 'http://127.0.0.1:37545/v1', api_key_env: null,
  response_format: json_schema, max_tokens: 1024, temperature: null, context: 8192,
  max_chars: 400}
programs: [few_shot.json]
optimiser: few_shot
optimiser_cases: 2
calibration_cases: 64
judges:
- {model: openai/scripted, api_base: 'http://127.0.0.1:37545/v1', api_key_env: null,
  response_format: json_schema, max_tokens: 1024, temperature: null, context: 8192,
  max_chars: 400}
probes: 1
limit: 5
replicates: 1
allow_unconfined_code: false

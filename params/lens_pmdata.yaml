# LENS on PMData's wellness reports, sized for a CPU. Six of the 16 people are held out, since an interval needs five.
out: outputs/lens_pmdata
notebooks: [lens]
dataset: pmdata
data: data/pmdata
target: stress
lookback: 7
channels: lens
channel_sets:
  lens: [sleep_minutes, resting_hr, steps]

baselines: [ridge]
agents: [lens]
limit: 320
lens_items: [stress, mood, fatigue, sleep_quality]
lens_split: [56, 6, 38]
lens_chat: false
lens_patch: 16
lens_lora_rank: 8
lens_steps: [120, 250]
lens_text_rival: {model: embedded/HuggingFaceTB/SmolLM2-135M-Instruct, max_chars: 400}
lens_rival_limit: 30

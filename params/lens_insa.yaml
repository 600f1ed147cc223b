# LENS on INSA-home's evening diaries, with the recipe of lens_shapes.yaml. The test is ten reports each of 28 people.
out: outputs/lens_insa
notebooks: [lens]
dataset: insa
data: data/insa
target: stress
lookback: 7
channels: lens
channel_sets:
  lens: [steps, sleep_minutes, nrem_heart_rate]

baselines: [ridge]
agents: [lens]
limit: 930
lens_items: [stress, worry, mood]
lens_split: [60, 10, 30]
lens_chat: false
lens_patch: 16
lens_lora_rank: 8
lens_steps: [120, 250]
lens_text_tuned: true

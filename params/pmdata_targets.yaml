# Do the sensors help for any of PMData's items? All reports, and no model.
out: outputs/pmdata_targets
dataset: pmdata
data: data/pmdata
target: [stress, mood, fatigue, readiness, sleep_quality, soreness, sleep_duration_h]
inputs: [sensors, sensors+history]
baselines: [ridge, personal]

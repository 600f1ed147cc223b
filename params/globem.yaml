# Weekly anxiety on GLOBEM's first cohort, with the BALMS paper's eight signals, and with the wearable's alone.
# Cohort 1 has no PHQ-4, so the target is feel_anxious. With cohorts: [2, 3, 4] it is phq4_anxiety_EMA.
out: outputs/globem
dataset: globem
data: data/globem
cohorts: [1]
protocol: balms
inputs: [sensors, sensors+history]
lookback: 14
channels: [paper, wearable]
channel_sets:
  paper:
    [steps, sleep_minutes, sleep_efficiency, screen_minutes, outgoing_calls, location_entropy, bluetooth_devices, wifi_scans]

agents: [health_llm]
backbones: [{model: embedded/HuggingFaceTB/SmolLM2-360M-Instruct, max_chars: 400}]
limit: 56

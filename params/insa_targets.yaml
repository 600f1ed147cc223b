# Do the sensors help for any of INSA-home's items? It needs no model.
out: outputs/insa_targets
dataset: insa
data: data/insa
target: [stress, worry, mood]
inputs: [sensors, sensors+history]
lookback: 7
baselines: [ridge, personal]

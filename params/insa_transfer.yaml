# Fitted on PMData's adults, and scored on INSA-home's adolescents. It needs no model.
out: outputs/insa_transfer
dataset: insa
data: data/insa
target: stress
train_on: params/pmdata_reversed.yaml
inputs: [sensors, sensors+history]
lookback: 7
baselines: [median, ridge, personal]

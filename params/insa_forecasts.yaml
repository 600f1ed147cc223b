# INSA-home's stress up to a week ahead, for new people, and by sex and insomnia. It needs no model.
out: outputs/insa_forecasts
dataset: insa
data: data/insa
target: stress
inputs: sensors+history
lookback: 7
horizon: [0, 1, 3, 7]
subgroups: [sex, insomnia]
baselines: [median, last, personal]

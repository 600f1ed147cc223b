# Do the sensors help for either of SSAQS's items? It needs no model.
out: outputs/ssaqs_targets
dataset: ssaqs
data: data/ssaqs
target: [stress, anxiety]
inputs: [sensors, sensors+history]
baselines: [ridge, personal]

# PMData as a study to fit on, with stress scored as INSA-home has it: 5 is very stressed.
dataset: pmdata
data: data/pmdata
target: stress
reverse: [stress]

# LENS's default recipe and window, on the cohort of lens_shapes.yaml.
out: outputs/lens_defaults
notebooks: [lens]
dataset: balmslab.lens.shapes:read
sim_people: 80
sim_days: 112

baselines: [ridge]
agents: [lens]

# Your own spreadsheet, or a folder of exports. Set data, target and scale, then read the data dictionary. See docs/tables.md.
out: outputs/table
dataset: table
data: data/study.csv
target: stress
scale: [1, 5]  # agents need the ends in words: {min: 1, max: 5, low: calm, high: very stressed, better: low}
inputs: [sensors, sensors+history]
lookback: 7

# Only where a column is not recognised, or ingestion asks:
# reports: data/diary.csv
# columns: {participant: Subject, date: Day, steps: Schritte}
# sensors: [steps, sleep_minutes]
# items: {mood: [1, 5]}
# profile: [age, sex]
# missing: [999]
# sleep_date: evening
# timezone: Europe/Oslo
# date_order: dmy
# decimal: ","

# agents: [health_llm]  # on the default backbone, a 5 GB download
# limit: 50

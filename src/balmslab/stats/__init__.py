"""Every statistic: metrics, intervals, tests and agreement."""

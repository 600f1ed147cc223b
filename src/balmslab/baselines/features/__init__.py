"""What the fitted baselines read of a case: its reports, its sensors and its profile."""

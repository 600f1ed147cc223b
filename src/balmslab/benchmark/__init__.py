"""Do agents predict better than honest baselines? The grid of systems, their predictions, and the leaderboard."""

"""What differs between two runs, and how much of a score is owed to wording, decoding and judge."""

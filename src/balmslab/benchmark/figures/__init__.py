"""Figures of the data, of one setting's scores, and of what differs between settings."""

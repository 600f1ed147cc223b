"""Is what a system says true? Its claims, the faults in its traces, and probes. See docs/audit.md."""

"""Statistical systems: what an agent has to beat."""

BASELINES = {
    "mean": "balmslab.baselines.simple:Mean",
    "median": "balmslab.baselines.simple:Median",
    "last": "balmslab.baselines.simple:Last",
    "person_median": "balmslab.baselines.simple:PersonMedian",
    "ridge": "balmslab.baselines.ridge:Ridge",
    "arima": "balmslab.baselines.arima:Arima",
    "personal": "balmslab.baselines.personal:Personal",
    "arima_ml": "balmslab.baselines.arima:MaximumLikelihoodArima",
    "boosting": "balmslab.baselines.estimators:Boosting",
    "chronos": "balmslab.baselines.chronos:Chronos",
}
ON_REQUEST = {"arima_ml", "boosting", "chronos"}  # too slow to run unless params name them


def comparator(system: str, history: bool) -> str:
    """The baseline that a system's lift is measured against. It is fixed, so no choice of params can flatter."""
    if not history:
        return "median"
    return "arima" if system == "personal" else "personal"

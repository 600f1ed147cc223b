"""The arima baseline beside statsmodels' maximum likelihood fit for each sample, on the paper's 1,448."""

from measuring import Row, paper_keys

import balmslab


def rows(pmdata, folder):
    table = balmslab.Run(**paper_keys(pmdata, folder), baselines=["arima", "arima_ml"]).predict_baselines()
    table["error"] = (table["label"] - table["prediction"]).abs()
    systems = table.groupby("system").agg(seconds=("seconds", "sum"), mae=("error", "mean"))
    (ours, mae), (peer, peer_mae) = systems.loc[["arima", "arima_ml"]].to_numpy()
    yield Row(
        f"ARIMA on {table['case'].nunique():,} samples",
        f"{ours:.1f} s, {peer / ours:.0f} times as fast, MAE {mae:.3f}",
        f"refit for each {peer:.0f} s, MAE {peer_mae:.3f}",
        "15 times, MAE within 0.01",
        bool(peer >= 15 * ours and mae <= peer_mae + 0.01),
    )

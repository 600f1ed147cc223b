"""A small diary as a user's CSV, which counts as real data."""


def diary(path, shift=0):
    """Write it, and give the keys that read it. Another ``shift`` gives other labels in a file of the same size."""
    rows = [
        f"p{person},2024-03-{day:02d},{1 + (day * person + shift * (day % 3)) % 5},{1 + day % 5},{5000 + 97 * day}"
        for person in range(1, 6)
        for day in range(1, 11)
    ]
    path.write_text("\n".join(["participant,date,stress,mood,steps", *rows]))
    return {"dataset": "table", "data": str(path), "target": "stress", "scale": [1, 5], "lookback": 3, "baselines": []}

"""The engine: params, stages, the folder and its manifest, notebooks and clusters. It knows no feature."""

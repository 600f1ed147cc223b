"""One reader for each published study."""

"""A cut-off chosen from scores or ratings."""

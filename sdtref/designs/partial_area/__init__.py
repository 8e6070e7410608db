"""The area under part of the empirical ROC."""

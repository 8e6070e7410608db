"""The area under the empirical ROC."""

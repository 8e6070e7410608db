"""The empirical ROC, and the rating counts that it is made from."""

"""The equal-variance, unequal-variance and dual-process models of ratings."""

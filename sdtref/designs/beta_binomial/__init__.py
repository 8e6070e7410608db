"""Replicated right-or-wrong tests, by the corrected beta-binomial model."""

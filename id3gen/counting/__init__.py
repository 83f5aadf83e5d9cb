"""Histograms for the learner, from memory or from SQL."""

"""Evaluate and tune segmenters: plans, runs and their analysis."""

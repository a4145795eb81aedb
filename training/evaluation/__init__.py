"""Scoring and analysis of results."""

"""Trains the adapters of vision-language models on rendered trajectories."""

"""Seeded generators of questions with their programs."""

"""Boxes, tables, values, reading and programs. Knows no language model."""

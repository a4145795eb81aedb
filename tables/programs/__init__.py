"""The program language and its exact executor."""

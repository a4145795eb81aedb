"""Training examples, one script per adapter, and evaluation."""

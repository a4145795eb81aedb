"""The state of the graph, and one module per node."""

"""Back ends, adapter bundles and the shipped adapters."""

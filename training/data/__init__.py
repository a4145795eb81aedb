"""Public data sets, and the search for the programs behind their answers."""

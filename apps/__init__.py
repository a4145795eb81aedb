"""The command line and other ways in."""

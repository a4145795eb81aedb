"""From the words and the picture of one table to its cells."""

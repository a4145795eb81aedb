"""Made-up tables with questions and programs, written and labelled by a language model."""

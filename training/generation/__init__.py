"""Generated tables and questions."""

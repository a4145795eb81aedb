"""From a page to the regions that hold its tables, and their joins across pages."""

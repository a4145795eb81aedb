"""Sources, image files and PDFs: from what the caller gave to pages."""

"""Answers questions about tables in images and PDFs."""

"""Markdown documents and backlogs: text in, text out, and no database."""

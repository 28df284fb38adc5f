"""Readers of the files that people bring, and their turns."""

"""Reads the functional requirements out of a PRD."""

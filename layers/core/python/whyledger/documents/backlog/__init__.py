"""Finds the epics and stories of a backlog, and knows them again in its next version."""

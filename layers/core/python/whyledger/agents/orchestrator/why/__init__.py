"""Answering a question from the record, in the chat."""

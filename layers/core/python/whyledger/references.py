"""References such as D-7 and Q-2."""

"""What people bring in: readers of their files, the sources that those become, and proposals."""

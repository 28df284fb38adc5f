"""What people ask to see. Everything here only reads."""

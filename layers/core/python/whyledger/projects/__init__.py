"""Projects, their members, and the access that a member has."""

"""Taking text out of memory, and out of the chats that repeat it."""

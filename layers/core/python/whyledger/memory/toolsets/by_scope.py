"""Tools for the shared workspace and an agent's scratchpad."""

from strands import tool

from whyledger.memory.toolsets.base import Tools
from whyledger.models.prompt_text import quoted


class ByScope(Tools):
    @tool
    def workspace_read(self, key: str) -> str:
        """Read a value, and its version, from the workspace that this conversation's agents share.

        Args:
            key: Its name.
        """
        note = self.memory.workspace.read(key)
        return quoted("value", note.value if note else "", version=note.version if note else 0)

    @tool
    def workspace_write(self, key: str, value: str, version: int) -> str:
        """Write to the shared workspace. It fails if another agent wrote since you read.

        Args:
            key: Its name.
            value: The new value.
            version: The version that you read, or 0 for a new key.
        """
        note = self.memory.workspace.write(key, value, version)
        self.memory.announce("store", "Wrote to the shared workspace")
        return f"Written as version {note.version}."

    @tool
    def scratchpad_read(self, key: str) -> str:
        """Read from your private state in this conversation.

        Args:
            key: Its name.
        """
        note = self.memory.state.read(key)
        return quoted("value", note.value) if note else "Nothing is stored under that key."

    @tool
    def scratchpad_write(self, key: str, value: str) -> str:
        """Write to your private state in this conversation.

        Args:
            key: Its name.
            value: The new value.
        """
        self.memory.state.write(key, value)
        self.memory.announce("store", "Wrote to its scratchpad")
        return "Written."

"""The MCP server, through which an engineer's tools read shared work and leave proposals."""

"""One Markdown parse, and its renderers for Confluence and Jira."""

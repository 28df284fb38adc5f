"""HTTP clients for Confluence and Jira. They use no database."""

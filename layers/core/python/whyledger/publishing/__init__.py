"""What was published where, and sending a version to Confluence or Jira."""

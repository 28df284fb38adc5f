"""What a source itself labels as a decision. It is read with no model, and nothing is guessed."""

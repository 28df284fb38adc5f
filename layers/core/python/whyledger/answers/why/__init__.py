"""Why something was decided."""

from whyledger.answers.why.finder import ask, decisions_for, refs_in

__all__ = ["ask", "decisions_for", "refs_in"]

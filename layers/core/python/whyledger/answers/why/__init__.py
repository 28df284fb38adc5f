"""Why something was decided."""

from whyledger.answers.why.finder import ask, refs_in

__all__ = ["ask", "refs_in"]

"""The terminal. Nobody's text is read as markup or reaches it as a control sequence."""

import re
from contextlib import suppress

from rich.console import Console

from whyledger import limits
from whyledger.cli.inputs import checked

# It gives `input` editing and history. Without it, a terminal cuts a line at 1,024 or 4,096 bytes.
with suppress(ImportError):
    import readline  # noqa: F401

console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def ask() -> str:
    console.print()
    try:
        return str(checked("The message", limits.Text, input("> ").strip()))
    except UnicodeDecodeError as error:  # what else was read with it is lost, so do not go on
        raise SystemExit(f"The input is not {error.encoding} text.") from None


def show(text: str, style: str | None = None, end: str = "\n") -> None:
    console.print(_CONTROL.sub("\ufffd", text.replace("\r\n", "\n")), style=style, end=end)


def aside(text: str) -> None:
    show(f"  · {text}", "dim")

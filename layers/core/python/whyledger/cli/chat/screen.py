"""The terminal. Nobody's text is read as markup or reaches it as a control sequence."""

from contextlib import suppress

from rich.console import Console

from whyledger import limits
from whyledger.cli.inputs import checked
from whyledger.cli.terminal import printable

# It gives `input` editing and history. Without it, a terminal cuts a line at 1,024 or 4,096 bytes.
with suppress(ImportError):
    import readline  # noqa: F401

console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def ask() -> str:
    console.print()
    try:
        return str(checked("The message", limits.Text, input("> ").strip()))
    except UnicodeDecodeError as error:  # what else was read with it is lost, so do not go on
        raise SystemExit(f"The input is not {error.encoding} text.") from None


def show(text: str, style: str | None = None, end: str = "\n") -> None:
    console.print(printable(text), style=style, end=end)


def aside(text: str) -> None:
    show(f"  · {text}", "dim")

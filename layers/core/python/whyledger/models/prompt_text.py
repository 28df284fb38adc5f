"""Quote people's text inside a prompt, so that it can neither close its block nor open one."""

from html import escape


def quoted(tag: str, text: str, /, **attributes: object) -> str:
    """One element holding untrusted text. Attributes that are None are left out."""
    return f"<{_opening(tag, attributes)}>{escape(text, quote=False)}</{tag}>"


def block(tag: str, /, *elements: str | None, **attributes: object) -> str:
    """An element around elements that are already quoted; nothing if there are none."""
    inner = "\n".join(element for element in elements if element)
    return f"<{_opening(tag, attributes)}>\n{inner}\n</{tag}>" if inner else ""


def _opening(tag: str, attributes: dict[str, object]) -> str:
    given = {name: str(value) for name, value in attributes.items() if value is not None}
    return tag + "".join(f' {name}="{escape(value)}"' for name, value in given.items())


def unquoted(text: str) -> str:
    """Undo the escaping in text that a model copied out of a block."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

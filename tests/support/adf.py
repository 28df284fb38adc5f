"""Reading what was sent to Jira."""

_INLINE = {"text", "mention", "emoji", "status", "date", "inlineCard"}


def adf_text(node):
    """What a reader sees of a description, a line for each block. Takes any ADF from Jira."""
    return "\n".join(line for line in "".join(_texts(node)).split("\n") if line.strip())


def _texts(node):
    if node.get("type") in _INLINE:
        attrs = node.get("attrs") or {}
        yield node.get("text") or attrs.get("text") or attrs.get("url") or ""
        return
    for child in node.get("content") or ():
        yield from _texts(child)
    yield "\n"

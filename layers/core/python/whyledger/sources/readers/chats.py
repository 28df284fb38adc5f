"""Zoom's saved chat, without what was not said to everyone."""

import re

_MESSAGE = re.compile(
    r"^\ufeff?(?P<stamp>(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d)\s{1,4}"
    r"(?:From\s{1,3}(?P<sender>[^\n:]{1,100}?)(?:\s{1,3}to\s{1,3}(?P<to>[^\n:]{1,150}?))? {0,3}"
    r"|(?<=\t)(?P<name>[^\n:\t]{1,100})(?=:\t)):",
    re.MULTILINE | re.IGNORECASE,
)
_EVERYONE = re.compile(r"everyone.*|all\b.*|(?:hosts? and )?panelists", re.IGNORECASE)
_PRIVATE = re.compile(r"\((?:direct message|privately)\)", re.IGNORECASE)
_REACTION = re.compile(r"(?:Reacted to [\"“].*[\"”] with .{1,12}|Removed a .{1,12} reaction .*)")
# It quotes the first words of somebody else.
_REPLY = re.compile(r"\AReplying to [\"“].*[\"”]:?\s*")


def public_part(text: str) -> tuple[str, tuple[str, ...]] | None:
    """The chat with a name and a time above each message, and warnings; None for other text."""
    text = re.sub(r"\r\n?", "\n", text)
    messages = list(_MESSAGE.finditer(text))
    above = text[: messages[0].start()] if messages else ""
    if not messages or (len(messages) == 1 and above.strip()):
        return None
    parts, private = [above.strip()], 0
    for message, end in zip(messages, [*(m.start() for m in messages[1:]), None], strict=True):
        said = _REPLY.sub("", text[message.end() : end].strip())
        if _PRIVATE.search(message[0]) or not _EVERYONE.fullmatch(message["to"] or "all"):
            private += 1
        elif said and not _REACTION.fullmatch(said):
            name = message["sender"] or message["name"]
            lines = "\n".join(line.strip() for line in said.splitlines())
            parts.append(f"[{name.strip()}] {message['stamp']}\n{lines}")
    warnings = (f"{private:,} direct message(s) were left out, since they are private.",)
    return "\n\n".join(filter(None, parts)) + "\n", warnings if private else ()

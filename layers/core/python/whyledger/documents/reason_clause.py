"""Where the reason begins in `X because Y`, when a word such as "mainly" or "not" leads into it."""

import re

_MERELY = r"only(?:\ ever)?|just|simply|merely|purely|solely"
_DEGREE = r"""mainly|mostly|largely|chiefly|primarily|principally|partly|partially|especially
    |particularly|precisely|specifically|probably|presumably|also|not\ least|in\ (?:large\ )?part"""
_LEAD_IN = re.compile(
    rf"""(?<![\w'’-])(?P<no>not\ (?!least))?(?:{_DEGREE}|(?P<merely>(?:if\ )?(?:{_MERELY})))?
        \ ?\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATED = re.compile(r"(?:\b(?:not|never|cannot)\b|n['’]t\b)[^,;:.—–]*\Z", re.IGNORECASE)
_PAUSE = re.compile(r"(?:\A|[,;:(—–]| -) *\Z")
_BUT = re.compile(r"\bbut\b", re.IGNORECASE)
_LOOKED_BACK = 200


def start(text: str, because: int) -> int | None:
    """Of the reason whose "because" is at that index. None if it belongs to the statement.

    It does in "Never refund just because they ask". The "only" of "Push only because …" stays
    with "Push", unless a comma or a dash parts them.
    """
    since = max(because - _LOOKED_BACK, 0)
    lead_in = _LEAD_IN.search(text, since, because)
    if lead_in is None or not lead_in[0].strip():
        return because
    before = text[since : lead_in.start()]
    if _PAUSE.search(before):
        return lead_in.start()
    if lead_in["no"]:  # "X not because A but because B", or else "Better not because B"
        return lead_in.start() if _BUT.search(text, because) else because
    if lead_in["merely"] and _NEGATED.search(before):
        return None
    return because if lead_in[0].strip().lower() == "only" else lead_in.start()

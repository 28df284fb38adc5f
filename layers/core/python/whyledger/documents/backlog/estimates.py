"""Points, and the tags of points and priority that a title drops."""

from whyledger.documents.backlog.labels import FIELDS, POINT_WORDS
from whyledger.documents.backlog.typography import DASH, bare, pattern, unquoted

_AMOUNT = r"\d{1,4}(?:[.,]\d{1,2})?|½"
_POINTS_FIELD = pattern(
    r"(?:^|[|·•,;(\[.–—/] ?|(?<=: )\w{1,12} "
    r"|\b(?:priority|moscow|status|type|sprint|owner|assignee): (?:[^ :]{1,12} ){1,4}?)"
    rf"(?:{FIELDS['points']}|complexity(?=: \d{{1,3}} ?{POINT_WORDS}))"
    r"(?: ?\([^()]{0,30}\))?(?: ?[:=] ?| (?=\d{1,3}(?:$|[)\]])))(?P<value>[^|·•;)\]]{0,80})"
)
_POINTS_VALUE = pattern(
    rf"[~≈]? ?(?P<amount>{_AMOUNT})(?: ?{POINT_WORDS}\b)?"
    rf"(?:[^\w+?%]{{0,12}}$| ?[(|·•;]|[,.] (?!\d)| {DASH} (?!\d)| [a-z]+:)"
)
_POINTS_NAMED = pattern(rf"(?<![\w.–-])(?P<amount>{_AMOUNT}) ?{POINT_WORDS}\b")
_BEFORE_POINTS = pattern(rf"\(|^[a-z]+ {DASH} ")
_UNESTIMATED = pattern(r"\W*(?:$|tb[dac]\b|n/?a\b|none|unknown|unestimated|not |gap\b)")
PRIORITY = r"p[0-5]|(?:must|should|could|won['’]t)(?:[ -]have)?|high|medium|low|critical|mvp"
_TAG = (
    rf"(?:priority:? ?)?(?:{PRIORITY})(?: priority)?|priority:? ?\w{{1,12}}"
    rf"|(?:total:? )?~?(?:{_AMOUNT}|\?|tbd) ?{POINT_WORDS}(?: total)?"
    rf"|(?:{FIELDS['points']}):? ?(?:{_AMOUNT}|tbd|\?|x{{0,2}}[sml])"
    rf"(?: ?{POINT_WORDS})?"
)
_TAGS = rf"(?:{_TAG})(?: ?[,|·/;–—-] ?(?:{_TAG})){{0,3}}"
_ONLY_TAGS = pattern(rf"(?:{_TAG})(?:\W{{1,3}}(?:{_TAG})){{0,3}}")
# Every tag has one of these. Most lines have none, and looking for a whole tag is slow.
_TAG_SIGN = pattern(r"[-‐‑–—(\[|·•🎯]|\. |\d ?(?:sp|:)")
_LEADING_TAG = pattern(rf"(?:[\[(](?:{_TAGS})[\])]|p[0-5](?= ?[:–—-])) ?[:–—-]? ?")
_TRAILING_TAG = pattern(
    rf"(?: ?[\[(](?:{_TAGS})[\])]\.?| (?:[|·•]|{DASH}) (?:{_TAGS})\.?|(?<=\.) (?:{_TAGS})"
    r"|(?: [^\w ]{1,2})? \d{1,2} ?sp| 🎯 mvp)$"
)


def untagged(text: str) -> tuple[str, str]:
    """The text without the tags at its ends, and those tags."""
    if not _TAG_SIGN.search(text):
        return unquoted(text.strip()), ""
    tags = []
    for _ in range(4):
        if found := _LEADING_TAG.match(text):
            text = text[found.end() :]
        elif found := _TRAILING_TAG.search(text, max(0, len(text) - 100)):
            text = text[: found.start()]
        else:
            break
        tags.append(bare(found.group()).strip())
    return unquoted(text.strip()), " ".join(tags)


def are_tags(text: str) -> bool:
    return bool(_ONLY_TAGS.fullmatch(text))


def is_only_tags(text: str) -> bool:
    """Nothing but punctuation, priority and points."""
    return not bare(untagged(f" {text.strip()}")[0])


def stated_points(text: str) -> str | None:
    """The estimate that a line gives, as written: alone, among other fields, or as a tag."""
    text = bare(text)
    if found := _POINTS_FIELD.search(text):
        return found["value"].strip()
    found = _POINTS_NAMED.search(untagged(text)[1]) or _POINTS_NAMED.search(
        text if are_tags(text) else ""
    )
    return found["amount"] if found else None


def points(value: str) -> int | float | None:
    """The number in an estimate, unless it is a range, a size or a time."""
    found = _POINTS_VALUE.match(value) or _POINTS_NAMED.match(
        _BEFORE_POINTS.split(value, maxsplit=1)[-1]
    )
    if not found:
        return None
    amount = float(found["amount"].replace(",", ".").replace("½", "0.5"))
    return int(amount) if amount.is_integer() else amount


def is_unestimated(value: str) -> bool:
    return bool(_UNESTIMATED.match(value))

"""What a pasted address names. Only ids are taken from it; it is never fetched."""

import base64
import re
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qs, unquote_plus, urlsplit

from whyledger.errors import Invalid

_KEY = r"[A-Za-z][A-Za-z0-9_]{0,49}-[0-9]{1,12}"
_ID = r"[0-9]{1,19}"
_PAGE = re.compile(rf"/wiki/spaces/[^/]+/(?:pages/(?:edit(?:-v2)?/)?|history/)({_ID})(?:/.*)?")
_TITLED = re.compile(r"(?:/wiki)?/display/([^/]+)/(.+)")
_SHORT = re.compile(r"/wiki/x/([A-Za-z0-9_-]{1,11})")
_ISSUE = re.compile(rf".*/(?:browse|issues)/({_KEY})")
_WITHOUT_SCHEME = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/")
_JQL = re.compile(r"[=~<>]|\s(?:in|is|was|changed)\b", re.IGNORECASE)


@dataclass(frozen=True)
class PageAddress:
    """An old `/display/` address has a space and a title in place of an id."""

    page_id: str | None = None
    space: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class IssueAddress:
    key: str


@dataclass(frozen=True)
class Search:
    jql: str


@dataclass(frozen=True)
class Filter:
    filter_id: str


Address = PageAddress | IssueAddress | Search | Filter


def parse(text: str, site_url: str | None) -> Address:
    """Read a URL on the connected site, an issue's key or a JQL query."""
    text = text.strip()
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    if re.fullmatch(_KEY, text):
        return IssueAddress(text.upper())
    if _WITHOUT_SCHEME.match(text):
        text = f"{urlsplit(site_url or '').scheme or 'https'}://{text}"
    if re.match(r"[a-zA-Z][\w+.-]*:/|//", text):
        address = _named_by(_on_site(text, site_url))
    else:
        address = Search(text) if _JQL.search(text) else None
    if address is None:
        raise Invalid(
            "url: that names no page and no issues. Give the address of a Confluence page, the "
            "address or key of a Jira issue, or a JQL query.",
            code="invalid_url",
        )
    return address


def _on_site(text: str, site_url: str | None) -> SplitResult:
    try:
        url = urlsplit(text)
        if site_url and _origin(url) == _origin(urlsplit(site_url)) and "@" not in url.netloc:
            return url
    except ValueError:
        pass
    connected = f"the connected site, {site_url}" if site_url else "a connected site"
    raise Invalid(
        f"url: that address is not on {connected}. Connect its site in Settings first.",
        code="other_site",
    )


def _origin(url: SplitResult) -> tuple[str, str | None, int | None]:
    return url.scheme, url.hostname, url.port or {"https": 443, "http": 80}.get(url.scheme)


def _named_by(url: SplitResult) -> Address | None:
    path = url.path.rstrip("/")
    query = {name: values[0].strip() for name, values in parse_qs(url.query).items()}
    if found := _PAGE.fullmatch(path):
        return PageAddress(found[1])
    if found := _SHORT.fullmatch(path):
        code = found[1].replace("-", "/").replace("_", "+").ljust(11, "A")
        return PageAddress(str(int.from_bytes(base64.b64decode(f"{code}="), "little")))
    for name in ("pageId", "homepageId", "draftId"):
        if re.fullmatch(_ID, query.get(name, "")):
            return PageAddress(query[name])
    if found := _TITLED.fullmatch(path):
        return PageAddress(space=unquote_plus(found[1]), title=unquote_plus(found[2]))
    if "spaceKey" in query and "title" in query:
        return PageAddress(space=query["spaceKey"], title=query["title"])
    if found := _ISSUE.fullmatch(path) or re.fullmatch(f"({_KEY})", query.get("selectedIssue", "")):
        return IssueAddress(found[1].upper())
    if query.get("jql"):
        return Search(query["jql"])
    return Filter(query["filter"]) if re.fullmatch(_ID, query.get("filter", "")) else None

"""Confluence Cloud's REST API, version 2."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal
from urllib.parse import parse_qs, quote, urlsplit

from whyledger.atlassian import page_skills
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.page_skills import (
    Accounts,
    Comment,
    Comments,
    Names,
    NewPage,
    Page,
    PageQuery,
    Pages,
    PagesQuery,
    PageUpdate,
    Space,
    SpaceKey,
    SpaceQuery,
    SpaceRef,
    TitleQuery,
)
from whyledger.atlassian.page_text import storage_text
from whyledger.atlassian.skills import Lookup, SiteError
from whyledger.atlassian.transport import Transport
from whyledger.delegation.skills import Offered

API = "/wiki/api/v2"
_MYSELF = "/wiki/rest/api/user/current"
_IDS_A_REQUEST = 250
_STATES: dict[str, Literal["current", "archived"]] = {"current": "current", "archived": "archived"}
_OPEN = ("open", "reopened")


class Confluence:
    def __init__(self, connection: Connection) -> None:
        self.http = Transport(
            "Confluence",
            _MYSELF,
            connection,
            connection.confluence_api_url,
            connection.confluence_token,
        )

    def calls(self) -> Offered:
        return {
            page_skills.CHECK_SPACE: self.check_space,
            page_skills.FIND_PAGE: self.find_page,
            page_skills.READ_PAGE: self.read_page,
            page_skills.READ_PAGES: self.read_pages,
            page_skills.READ_COMMENTS: self.read_comments,
            page_skills.READ_SPACE_KEY: self.read_space_key,
            page_skills.READ_NAMES: self.read_names,
            page_skills.CREATE_PAGE: self.create_page,
            page_skills.UPDATE_PAGE: self.update_page,
        }

    def myself(self) -> dict[str, Any]:
        """Version 2 has no such call, and a bad token can pass for an anonymous visitor."""
        user: dict[str, Any] | None = self.http.find(_MYSELF)
        # An account has one id across a site's products.
        user = user or self.http.find("/rest/api/3/myself")
        if user is None:
            raise self.http.not_understood("refused")
        if not user.get("accountId"):
            raise self.http.bad_credentials()
        return user

    def check_space(self, query: SpaceQuery) -> Space:
        account_id = self.myself()["accountId"]
        # Keys are usually capitals, but Confluence keeps and matches whatever case they were given.
        for key in dict.fromkeys([query.key, query.key.upper()]):
            if spaces := self.http.get(f"{API}/spaces", {"keys": key})["results"]:
                break
        else:
            raise SiteError(
                "refused",
                "no_such_space",
                f"Confluence has no space with the key {query.key} that this account can see. "
                "The key is the part after /spaces/ in a page's address.",
            )
        space_id = str(spaces[0]["id"])
        if parent_id := query.parent_page_id:
            parent = self._current(_path(parent_id)) or self._current(_path(parent_id, "folders"))
            if parent is None or str(parent.get("spaceId", space_id)) != space_id:
                raise SiteError(
                    "refused",
                    "no_such_parent",
                    f"The space {query.key} has no page {parent_id} to publish under, and no such "
                    "folder. The id is the number after /pages/ or /folder/ in its address.",
                )
        return Space(space_id=space_id, sandbox=self.http.sandbox, account_id=account_id)

    def find_page(self, query: TitleQuery) -> Lookup[Page]:
        params = {"space-id": query.space_id, "title": query.title, "status": "current"}
        for page in self._each(f"{API}/pages", params):
            return self.read_page(PageQuery(page_id=str(page["id"])))
        return Lookup[Page](found=None)

    def read_page(self, query: PageQuery) -> Lookup[Page]:
        account_id = self.myself()["accountId"]
        found = self._current(_path(query.page_id), {"body-format": "storage"})
        if found is None:
            return Lookup[Page](found=None)
        page = self._page(found)
        page.created_by_us = page.author_id == account_id
        page.open_comments = list(map(_comment, self._inline_comments(page.page_id, _OPEN)))
        return Lookup[Page](found=page)

    def read_pages(self, query: PagesQuery) -> Pages:
        """One that is purged, or hidden from this account, is left out."""
        ids, found = query.page_ids, []
        body = {"body-format": "storage"} if query.with_bodies else {}
        if len(ids) == 1:
            found = list(filter(None, [self.http.find(_path(ids[0]), body)]))
        else:
            for start in range(0, len(ids), _IDS_A_REQUEST):
                some = {
                    "id": ",".join(ids[start : start + _IDS_A_REQUEST]),
                    "limit": _IDS_A_REQUEST,
                }
                found += self._each(f"{API}/pages", some | body | {"status": [*_STATES, "trashed"]})
        if len(found) < len(ids):
            self.myself()
        return Pages(pages=list(map(self._page, found)))

    def read_comments(self, query: PageQuery) -> Lookup[Comments]:
        """Inline ones that are not resolved, and those at the foot, each with its replies."""
        self.myself()
        if self._current(_path(query.page_id)) is None:
            return Lookup[Comments](found=None)
        body = {"body-format": "storage", "limit": _IDS_A_REQUEST}
        roots = {
            "inline-comments": self._inline_comments(query.page_id, (*_OPEN, "dangling")),
            "footer-comments": list(self._each(f"{_path(query.page_id)}/footer-comments", body)),
        }
        comments = []
        for kind, found in roots.items():
            for comment in map(_comment, found):
                replies = self._each(f"{_path(comment.comment_id, kind)}/children", body)
                comment.text += "".join(f"\nReply: {_comment(each).text}" for each in replies)
                comments.append(comment)
        return Lookup[Comments](found=Comments(comments=comments))

    def read_space_key(self, space: SpaceRef) -> SpaceKey:
        return SpaceKey(key=self.http.get(_path(space.space_id, "spaces"))["key"])

    def read_names(self, accounts: Accounts) -> Names:
        names = {}
        for start in range(0, len(accounts.ids), _IDS_A_REQUEST):
            body = {"accountIds": accounts.ids[start : start + _IDS_A_REQUEST]}
            for user in self.http.send("POST", f"{API}/users-bulk", body)["results"]:
                names[user["accountId"]] = user.get("displayName") or user.get("publicName")
        return Names(names={key: name for key, name in names.items() if name})

    def _inline_comments(self, page_id: str, statuses: Sequence[str]) -> list[Any]:
        params = {"resolution-status": statuses, "body-format": "storage", "limit": _IDS_A_REQUEST}
        found = self._each(f"{_path(page_id)}/inline-comments", params)
        return [each for each in found if each.get("resolutionStatus", "open") in statuses]

    def create_page(self, new: NewPage) -> Page:
        parent = {"parentId": new.parent_page_id} if new.parent_page_id else {}
        body = {"spaceId": new.space_id, **parent, **_content(new.title, new.body)}
        return self._write("POST", f"{API}/pages", body)

    def update_page(self, update: PageUpdate) -> Page:
        body = {
            "id": update.page_id,
            "version": {"number": update.replaces_version + 1, "message": "Approved in WhyLedger"},
            **_content(update.title, update.body),
        }
        return self._write("PUT", _path(update.page_id), body)

    def _write(self, method: str, path: str, body: dict[str, Any]) -> Page:
        try:
            return self._page(self.http.send(method, path, body))
        except SiteError as error:
            if error.code == "not_found":  # also its answer to an account that may only read
                cause = f"{error.detail} Check that this account may add and edit pages there."
                raise SiteError("refused", "forbidden", cause) from error
            if "title already exists" in error.detail:
                # If a page has taken the title since our look, the next try's look shows it.
                cause = (
                    "An archived page, or one that is hidden from this account, has this title. "
                    "Rename one of the two."
                )
                raise SiteError("resend", "title_taken", cause, retry_after=0) from error
            raise

    def _current(self, path: str, params: dict[str, Any] | None = None) -> Any:
        """What is archived or in the trash is still served, with another status."""
        found = self.http.find(path, params)
        return found if found and found["status"] == "current" else None

    def _each(self, path: str, params: dict[str, Any]) -> Iterator[Any]:
        """Takes only the cursor from a `next` link, whose path lacks a scoped token's base."""
        while True:
            batch = self.http.get(path, params)
            yield from batch["results"]
            link = batch.get("_links", {}).get("next")
            if not link:
                return
            cursor = parse_qs(urlsplit(link).query)["cursor"][0]
            if cursor == params.get("cursor"):
                raise self.http.not_understood("refused")
            params = params | {"cursor": cursor}

    def _page(self, page: Any) -> Page:
        return Page(
            page_id=str(page["id"]),
            space_id=str(page["spaceId"]),
            title=page["title"],
            version=page["version"]["number"],
            url=f"{self.http.site}/wiki{page['_links']['webui']}",
            state=_STATES.get(page.get("status", "current"), "gone"),
            is_live=page.get("subtype") == "live",
            body=((page.get("body") or {}).get("storage") or {}).get("value"),
            author_id=page.get("authorId"),
        )


def _path(content_id: str, kind: str = "pages") -> str:
    return f"{API}/{kind}/{quote(content_id, safe='')}"


def _content(title: str, body: str) -> dict[str, Any]:
    storage = {"representation": "storage", "value": body}
    return {"status": "current", "title": title, "body": storage}


def _comment(comment: Any) -> Comment:
    storage = comment.get("body", {}).get("storage", {}).get("value", "")
    # Sites give these under either spelling.
    about = {name.replace("-", "").lower(): x for name, x in comment.get("properties", {}).items()}
    return Comment(
        comment_id=str(comment["id"]),
        selection=about.get("inlineoriginalselection") or "",
        marker_ref=about.get("inlinemarkerref"),
        text=storage_text(storage),
    )

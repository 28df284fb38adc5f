"""The Confluence operations that its writer offers: plain code, one write per call."""

from typing import Literal

from pydantic import Field

from whyledger.atlassian.skills import Lookup, Reply
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill


class SpaceQuery(DeferredModel):
    key: str
    parent_page_id: str | None = None


class Space(DeferredModel):
    space_id: str
    sandbox: bool
    account_id: str = ""


class SpaceRef(DeferredModel):
    space_id: str


class SpaceKey(DeferredModel):
    key: str


class TitleQuery(DeferredModel):
    space_id: str
    title: str


class PageQuery(DeferredModel):
    page_id: str


class PagesQuery(DeferredModel):
    page_ids: list[str]
    with_bodies: bool


class Comment(DeferredModel):
    comment_id: str
    selection: str
    text: str
    marker_ref: str | None = None


class Comments(DeferredModel):
    comments: list[Comment]


class Page(DeferredModel):
    page_id: str
    space_id: str
    title: str
    version: int
    url: str
    state: Literal["current", "archived", "gone"] = "current"
    is_live: bool = False
    body: str | None = None
    author_id: str | None = None
    created_by_us: bool = False
    open_comments: list[Comment] = Field(default_factory=list)


class Pages(DeferredModel):
    pages: list[Page]


class Accounts(DeferredModel):
    ids: list[str]


class Names(DeferredModel):
    names: dict[str, str]


class NewPage(DeferredModel):
    space_id: str
    parent_page_id: str | None
    title: str
    body: str


class PageUpdate(DeferredModel):
    page_id: str
    replaces_version: int
    title: str
    body: str


CHECK_SPACE = Skill(
    "confluence", "check_space", "Check a space and a parent page.", SpaceQuery, Reply[Space]
)
FIND_PAGE = Skill(
    "confluence", "find_page", "Find a page by its title.", TitleQuery, Reply[Lookup[Page]]
)
READ_PAGE = Skill(
    "confluence", "read_page", "Read a page's version and comments.", PageQuery, Reply[Lookup[Page]]
)
READ_PAGES = Skill(
    "confluence", "read_pages", "Read pages, in any state.", PagesQuery, Reply[Pages]
)
READ_COMMENTS = Skill(
    "confluence",
    "read_comments",
    "Read a page's unresolved comments.",
    PageQuery,
    Reply[Lookup[Comments]],
)
READ_SPACE_KEY = Skill(
    "confluence", "read_space_key", "Read a space's key.", SpaceRef, Reply[SpaceKey]
)
READ_NAMES = Skill("confluence", "read_names", "Read people's names.", Accounts, Reply[Names])
CREATE_PAGE = Skill(
    "confluence", "create_page", "Create one page.", NewPage, Reply[Page], writes=True
)
UPDATE_PAGE = Skill(
    "confluence", "update_page", "Replace one page.", PageUpdate, Reply[Page], writes=True
)

"""The Confluence operations that its writer offers: plain code, one write per call."""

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


class TitleQuery(DeferredModel):
    space_id: str
    title: str


class PageQuery(DeferredModel):
    page_id: str


class Comment(DeferredModel):
    comment_id: str
    selection: str
    text: str


class Page(DeferredModel):
    page_id: str
    space_id: str
    title: str
    version: int
    url: str
    stamp: str | None = None
    created_by_us: bool = False
    open_comments: list[Comment] = Field(default_factory=list)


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
CREATE_PAGE = Skill(
    "confluence", "create_page", "Create one page.", NewPage, Reply[Page], writes=True
)
UPDATE_PAGE = Skill(
    "confluence", "update_page", "Replace one page.", PageUpdate, Reply[Page], writes=True
)

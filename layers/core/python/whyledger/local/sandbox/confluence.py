"""The sandbox's Confluence API."""

from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from whyledger.local.sandbox import saving, storage
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.site import COLLEAGUE, KEY, SPACE_ID, Content, Page, Refusal, timestamp

API = "/wiki/api/v2"
_MOST = 250
_SPACE = {"id": SPACE_ID, "key": KEY, "name": "Demo", "type": "global", "status": "current"}
_STATUSES = ("current", "archived", "deleted", "trashed")


class Body(BaseModel):
    representation: Literal["storage"]
    value: str


class PageWrite(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    title: str = Field(min_length=1, max_length=255)
    parent_id: str | None = None


class NewPage(PageWrite):
    space_id: str
    body: Body = Body(representation="storage", value="")


class Version(BaseModel):
    number: int
    message: str = ""


class PageUpdate(PageWrite):
    id: str
    status: Literal["current"]
    body: Body
    version: Version


class Accounts(BaseModel):
    account_ids: list[str] = Field(alias="accountIds", min_length=1, max_length=_MOST)


def add_page(content: Content, title: str, body: str, author: str) -> Page:
    _check(content, title, body)
    page = Page(
        id=content.new_id(), title=title, body=saving.saved(body), author=author, editor=author
    )
    content.pages[page.id] = page
    return page


def save_page(content: Content, page: Page, title: str, body: str, editor: str) -> None:
    """An open comment stays attached only if the new body has its marker."""
    _check(content, title, body, page.id)
    page.earlier[page.version] = page.body
    page.title, page.body, page.editor = title, saving.saved(body), editor
    page.version, page.message = page.version + 1, ""
    for comment in (each for each in page.comments if each.inline and not each.parent_id):
        if comment.status != "resolved" and f'ac:ref="{comment.ref}"' not in body:
            comment.status = "dangling"


def _check(content: Content, title: str, body: str, page_id: str | None = None) -> None:
    storage.parse(body)
    for other in content.pages.values():
        if other.id != page_id and not other.trashed and other.title.lower() == title.lower():
            raise Refusal(400, "A page with this title already exists in this space")


def _current_user(call: Call) -> Any:
    if call.account is None:
        return {"type": "anonymous", "displayName": "Anonymous"}
    return {"type": "known", "accountId": call.account, "displayName": "Sandbox user"}


def _spaces(call: Call) -> Any:
    call.signed_in()
    return listed(call, [_SPACE] if KEY in (call.values("keys") or [KEY]) else [])


def _space(call: Call) -> Any:
    call.signed_in()
    if call.path["id"] != SPACE_ID:
        raise Refusal(404, f"Cannot find a space with id [{call.path['id']}]")
    return _SPACE


def _users(call: Call) -> Any:
    call.signed_in()
    known = {COLLEAGUE: "A colleague", call.account: "Sandbox user"}
    asked = call.body(Accounts).account_ids
    return {"results": [{"accountId": x, "displayName": known[x]} for x in asked if x in known]}


def _pages(call: Call) -> Any:
    call.signed_in()
    title = call.query.get("title")
    if len(call.values("id")) > _MOST or not {*call.values("status")} <= {*_STATUSES}:
        raise Refusal(400, f"Give at most {_MOST} ids, and statuses of {', '.join(_STATUSES)}.")
    pages = [
        _shown(call, page)
        for page in call.site.content.pages.values()
        if page.status in (call.values("status") or ["current", "archived"])
        and SPACE_ID in (call.values("space-id") or [SPACE_ID])
        and page.id in (call.values("id") or [page.id])
        and (title is None or page.title.lower() == title.lower())
    ]
    return listed(call, pages)


def _create(call: Call) -> Any:
    author, new, content = call.signed_in(), call.body(NewPage), call.site.content
    if new.space_id != SPACE_ID or call.site.behaviour.pages_read_only:
        raise Refusal(404, f"Cannot find a space with id [{new.space_id}]")
    if new.parent_id and new.parent_id not in content.folders:
        content.page(new.parent_id)
    page = add_page(content, new.title, new.body.value, author)
    page.parent_id = new.parent_id
    return _shown(call, page)


def page_of(call: Call) -> Page:
    call.signed_in()
    return call.site.content.page(call.path["id"])


def _read(call: Call) -> Any:
    """A page that is archived or in the trash is served like any other."""
    page = page_of(call)
    if (number := call.number("version", page.version)) == page.version:
        return _shown(call, page)
    if number not in page.earlier:
        raise Refusal(404, f"The page has no version {number}.")
    old = page.model_copy(update={"version": number, "body": page.earlier[number]})
    return _shown(call, old) | {"status": "historical"}


def _update(call: Call) -> Any:
    page, update = page_of(call), call.body(PageUpdate)
    if page.status == "archived" or update.id != page.id or call.site.behaviour.pages_read_only:
        raise Refusal(404, f"Cannot find a page with id [{update.id}]")
    if update.version.number != page.version + 1:
        raise Refusal(409, f"Version must be incremented. Current version is {page.version}")
    # From the trash it is restored as it was, and what was sent is ignored.
    title, body = (page.title, page.body) if page.trashed else (update.title, update.body.value)
    save_page(call.site.content, page, title, body, call.signed_in())
    page.trashed, page.message = False, update.version.message
    return _shown(call, page)


def _delete(call: Call) -> None:
    page, purges = page_of(call), call.query.get("purge") == "true"
    if purges and not page.trashed:
        raise Refusal(400, "Only a page in the trash can be purged.")
    page.trashed = True
    if purges:
        del call.site.content.pages[page.id]


def _folder(call: Call) -> Any:
    call.signed_in()
    if (folder_id := call.path["id"]) not in call.site.content.folders:
        raise Refusal(404, f"Cannot find a folder with id [{folder_id}]")
    return {"id": folder_id, "type": "folder", "status": "current", "spaceId": SPACE_ID}


def listed(call: Call, results: list[Any]) -> Any:
    start = call.number("cursor", 0)
    if not 1 <= (limit := call.number("limit", 25)) <= _MOST:
        raise Refusal(400, f"The limit must be between 1 and {_MOST}.")
    end = start + min(limit, call.site.behaviour.page_size)
    links = {"base": f"{call.base}/wiki"}
    if end < len(results):
        kept = [pair for pair in call.query.multi_items() if pair[0] != "cursor"]
        links["next"] = f"{call.url_path}?{urlencode([*kept, ('cursor', end)])}"
    return {"results": results[start:end], "_links": links}


def body_of(call: Call, value: str) -> Any:
    asked = call.query.get("body-format") == "storage"
    return {"storage": {"representation": "storage", "value": value}} if asked else {}


def _shown(call: Call, page: Page) -> Any:
    parent_type = "folder" if page.parent_id in call.site.content.folders else "page"
    return {
        "id": page.id,
        "status": page.status,
        "title": page.title,
        "spaceId": SPACE_ID,
        **({"parentId": page.parent_id, "parentType": parent_type} if page.parent_id else {}),
        **({"subtype": "live"} if page.live else {}),
        "authorId": page.author,
        "createdAt": timestamp(page.created),
        "version": {"number": page.version, "message": page.message, "authorId": page.editor},
        "body": body_of(call, page.body),
        "_links": {"webui": f"/spaces/{KEY}/pages/{page.id}"},
    }


ROUTES: Routes = {
    "GET /wiki/rest/api/user/current": _current_user,
    f"GET {API}/spaces": _spaces,
    f"GET {API}/pages": _pages,
    f"POST {API}/pages": _create,
    f"GET {API}/pages/{{id}}": _read,
    f"PUT {API}/pages/{{id}}": _update,
    f"DELETE {API}/pages/{{id}}": _delete,
    f"GET {API}/spaces/{{id}}": _space,
    f"POST {API}/users-bulk": _users,
    f"GET {API}/folders/{{id}}": _folder,
}

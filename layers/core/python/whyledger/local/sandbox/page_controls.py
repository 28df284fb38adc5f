"""Routes that act on the sandbox's pages as a colleague would."""

from html import escape
from typing import Any

from pydantic import Field
from starlette.responses import Response

from whyledger.local.sandbox import saving
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.comments import add_comment, find_comment
from whyledger.local.sandbox.confluence import add_page, save_page
from whyledger.local.sandbox.site import COLLEAGUE, KEY, Content, Page, Refusal, Strict

_SOMETHING = "A colleague wrote this."


class ColleaguesPage(Strict):
    title: str = Field(min_length=1, max_length=255)
    text: str = _SOMETHING
    body: str | None = Field(None, description="Storage, in place of `text`.")
    live: bool = False


class PageChange(Strict):
    """With nothing given, a paragraph is added. `replace: {}` only opens and saves the page."""

    text: str | None = Field(None, description="A new first paragraph.")
    append: str | None = Field(None, description="A new last paragraph.")
    replace: dict[str, str] | None = None
    body: str | None = None
    title: str | None = Field(None, min_length=1, max_length=255)


class ColleaguesComment(Strict):
    text: str = _SOMETHING
    selection: str = ""
    footer: bool = False
    reply_to: str | None = None


def edit_as_colleague(content: Content, page: Page, change: PageChange) -> None:
    """Through the editor, which marks the whole page up anew. A live doc keeps its version."""
    if page.status != "current":
        raise Refusal(404, f"The page is {page.status}.")
    body = page.body if change.body is None else change.body
    for old, new in (change.replace or {}).items():
        body = saving.with_replaced(body, old, new)
    first = change.text if change.model_fields_set else _SOMETHING
    body = saving.as_edited(_paragraph(first) + body + _paragraph(change.append))
    version = page.version
    save_page(content, page, change.title or page.title, body, COLLEAGUE)
    page.version = version if page.live else page.version


def _paragraph(text: str | None) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _add(call: Call) -> Any:
    new = call.body(ColleaguesPage)
    body = saving.as_edited(_paragraph(new.text) if new.body is None else new.body)
    page = add_page(call.site.content, new.title, body, COLLEAGUE)
    page.live = new.live
    return {"id": page.id, "url": f"{call.base}/wiki/spaces/{KEY}/pages/{page.id}"}


def _act(call: Call, action: str) -> Any:
    content = call.site.content
    page = content.page(call.path["id"])
    match action:
        case "edit":
            edit_as_colleague(content, page, call.body(PageChange))
        case "comments":
            new = call.body(ColleaguesComment)
            parent = find_comment(content, new.reply_to)[1] if new.reply_to else None
            selection = None if new.footer else new.selection
            return {"id": add_comment(content, page, _paragraph(new.text), selection, parent).id}
        case "resolve" | "reopen":
            for comment in (each for each in page.comments if each.inline):
                comment.status = "resolved" if action == "resolve" else "reopened"
        case "archive" | "trash" | "restore":
            page.archived, page.trashed = action == "archive", action == "trash"
        case _:
            raise Refusal(404, f"A page has no action {action}.")
    return None


def _submit(call: Call) -> Response:
    form, page = call.form(), call.site.content.page(call.path["id"])
    given: dict[str, Any] = {}
    if (action := form.pop("action", "edit")) == "edit":
        typed = [form.get(f"words-{n}", text) for n, text in enumerate(saving.texts(page.body))]
        given = {name: form[name] for name in ("title", "append") if form.get(name)}
        given["body"] = saving.with_texts(page.body, typed)
    elif action == "comments":
        selection = form.get("selection", "")
        given = {"text": form.get("comment", ""), "selection": selection, "footer": not selection}
    _act(call.with_body(given), action)
    return call.back()


ROUTES: Routes = {
    "POST /sandbox/pages": _add,
    "POST /sandbox/pages/{id}/{action}": lambda call: _act(call, call.path["action"]),
    f"POST /wiki/spaces/{KEY}/pages/{{id}}": _submit,
}

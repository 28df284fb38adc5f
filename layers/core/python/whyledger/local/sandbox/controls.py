"""Routes that set the sandbox's traps, and act in it as a colleague would."""

from html import escape
from typing import Any

from pydantic import Field

from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.confluence import add_page
from whyledger.local.sandbox.site import COLLEAGUE, Behaviour, Comment, Fault, Page, Strict


class Text(Strict):
    text: str = "A colleague wrote this."


class ColleaguesPage(Text):
    title: str = Field(min_length=1, max_length=255)


class ColleaguesComment(Text):
    selection: str = ""


def edit_as_colleague(page: Page, change: Text) -> None:
    page.body = _paragraph(change) + page.body
    page.version, page.editor, page.message = page.version + 1, COLLEAGUE, ""


def _paragraph(given: Text) -> str:
    return f"<p>{escape(given.text)}</p>"


def _behave(call: Call) -> Any:
    changes = call.body(Behaviour).model_dump(exclude_unset=True)
    call.site.behaviour = call.site.behaviour.model_copy(update=changes)
    return call.site.behaviour.model_dump()


def _reset(call: Call) -> None:
    call.site.behaviour, call.site.faults = Behaviour(), []


def _add_page(call: Call) -> Any:
    new = call.body(ColleaguesPage)
    return {"id": add_page(call.site.content, new.title, _paragraph(new), COLLEAGUE).id}


def _add_folder(call: Call) -> Any:
    call.site.content.folders.append(folder_id := call.site.content.new_id())
    return {"id": folder_id}


def _archive(call: Call) -> None:
    call.site.content.page(call.path["id"]).archived = True


def _edit_page(call: Call) -> None:
    edit_as_colleague(call.site.content.page(call.path["id"]), call.body(Text))


def _comment(call: Call) -> None:
    content, new = call.site.content, call.body(ColleaguesComment)
    comment = Comment(id=content.new_id(), selection=new.selection, body=_paragraph(new))
    content.page(call.path["id"]).comments.append(comment)


def _resolve(call: Call) -> None:
    for comment in call.site.content.page(call.path["id"]).comments:
        comment.status = "resolved"


ROUTES: Routes = {
    "GET /sandbox/content": lambda call: call.site.content.model_dump(),
    "POST /sandbox/behaviour": _behave,
    "POST /sandbox/faults": lambda call: call.site.faults.append(call.body(Fault)),
    "POST /sandbox/reset": _reset,
    "POST /sandbox/pages": _add_page,
    "POST /sandbox/folders": _add_folder,
    "POST /sandbox/pages/{id}/archive": _archive,
    "POST /sandbox/pages/{id}/edit": _edit_page,
    "POST /sandbox/pages/{id}/comments": _comment,
    "POST /sandbox/pages/{id}/resolve": _resolve,
}

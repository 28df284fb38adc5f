"""The sandbox's comments on pages: inline and at the foot, with replies and resolution."""

from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from whyledger.local.sandbox import saving, storage
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.confluence import API, Body, Version, body_of, listed, page_of
from whyledger.local.sandbox.site import Comment, Content, Page, Refusal


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class Selection(_Camel):
    text_selection: str


class NewComment(_Camel):
    page_id: str | None = None
    parent_comment_id: str | None = None
    body: Body
    inline_comment_properties: Selection | None = None


class CommentUpdate(_Camel):
    version: Version
    body: Body | None = None
    resolved: bool | None = None


def add_comment(
    content: Content, page: Page, body: str, selection: str | None, parent: Comment | None = None
) -> Comment:
    """With no selection it stands at the foot. Commenting does not raise the page's version."""
    storage.parse(body)
    comment = Comment(
        id=content.new_id(),
        selection=selection or "",
        body=saving.saved(body),
        inline=parent.inline if parent else selection is not None,
        parent_id=parent.id if parent else None,
    )
    if selection and not parent:
        page.body = saving.with_marker(page.body, selection, comment.ref) or page.body
    page.comments.append(comment)
    return comment


def find_comment(content: Content, comment_id: str) -> tuple[Page, Comment]:
    for page in content.pages.values():
        for comment in (each for each in page.comments if each.id == comment_id):
            return content.page(page.id), comment
    raise Refusal(404, f"Cannot find a comment with id [{comment_id}]")


def _own(call: Call, inline: bool) -> tuple[Page, Comment]:
    call.signed_in()
    page, comment = find_comment(call.site.content, call.path["id"])
    if comment.inline != inline:
        raise Refusal(404, f"Cannot find a comment with id [{comment.id}]")
    return page, comment


def _roots(inline: bool, call: Call) -> Any:
    page = page_of(call)
    wanted = call.values("resolution-status") if inline else []
    roots = (x for x in page.comments if x.inline == inline and not x.parent_id)
    return listed(
        call, [_shown(call, page, x) for x in roots if x.status in (wanted or [x.status])]
    )


def _children(inline: bool, call: Call) -> Any:
    page, parent = _own(call, inline)
    return listed(call, [_shown(call, page, x) for x in page.comments if x.parent_id == parent.id])


def _create(inline: bool, call: Call) -> Any:
    call.signed_in()
    new, content = call.body(NewComment), call.site.content
    if (new.page_id is None) == (new.parent_comment_id is None):
        raise Refusal(400, "Give either pageId or parentCommentId.")
    if new.parent_comment_id:
        page, parent = find_comment(content, new.parent_comment_id)
        return _shown(call, page, add_comment(content, page, new.body.value, None, parent))
    page, about = content.page(new.page_id or ""), new.inline_comment_properties
    if inline and not (about and saving.with_marker(page.body, about.text_selection, "")):
        raise Refusal(400, "The page does not have the text selection.")
    selection = about.text_selection if inline and about else None
    return _shown(call, page, add_comment(content, page, new.body.value, selection))


def _update(call: Call) -> Any:
    (page, comment), update = _own(call, inline=True), call.body(CommentUpdate)
    if update.version.number != comment.version + 1:
        raise Refusal(409, f"Version must be incremented. Current version is {comment.version}")
    if comment.status == "dangling":
        raise Refusal(400, "A dangling comment cannot be updated.")
    if update.body:
        storage.parse(update.body.value)
        comment.body = saving.saved(update.body.value)
    if update.resolved or (update.resolved is False and comment.status == "resolved"):
        comment.status = "resolved" if update.resolved else "reopened"
    comment.version += 1
    return _shown(call, page, comment)


def _shown(call: Call, page: Page, comment: Comment) -> Any:
    shown = {
        "id": comment.id,
        "status": "current",
        **({"parentCommentId": comment.parent_id} if comment.parent_id else {"pageId": page.id}),
        "version": {"number": comment.version},
        "body": body_of(call, comment.body),
    }
    about = {"inlineOriginalSelection": comment.selection, "inlineMarkerRef": comment.ref}
    return shown | (
        {"resolutionStatus": comment.status, "properties": about} if comment.inline else {}
    )


def _routes(kind: str, inline: bool) -> Routes:
    return {
        f"GET {API}/pages/{{id}}/{kind}": partial(_roots, inline),
        f"POST {API}/{kind}": partial(_create, inline),
        f"GET {API}/{kind}/{{id}}": lambda call: _shown(call, *_own(call, inline)),
        f"GET {API}/{kind}/{{id}}/children": partial(_children, inline),
    }


ROUTES: Routes = {
    **_routes("inline-comments", inline=True),
    **_routes("footer-comments", inline=False),
    f"PUT {API}/inline-comments/{{id}}": _update,
}

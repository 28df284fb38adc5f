"""The sandbox's pages for people."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from whyledger.local.sandbox import adf, saving, screens, storage
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.site import CATEGORIES, KEY

_templates = Environment(
    loader=PackageLoader("whyledger.local.sandbox"), autoescape=True, undefined=StrictUndefined
)
_templates.globals.update(KEY=KEY, TYPES=screens.TYPES, POINTS=screens.POINTS, TEAM=screens.TEAM)
_templates.globals.update(STATUSES=list(CATEGORIES))
_templates.filters.update(
    storage=lambda body: storage.to_html(storage.parse(body)),
    adf=adf.to_html,
    texts=adf.texts,
    page_texts=saving.texts,
)


def view(name: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values), status)


def _index(call: Call) -> Response:
    pages = [page for page in call.site.content.pages.values() if not page.trashed]
    return view("index", pages=pages, issues=list(call.site.content.issues.values()))


def _issue(call: Call) -> Response:
    issue = call.site.content.issue(call.path["key"])
    return view("issue", issue=issue, issues=call.site.content.children(issue), passes=call.passes)


def _style(call: Call) -> Response:
    return Response(_templates.get_template("style.css").render(), media_type="text/css")


ROUTES: Routes = {
    "GET /": _index,
    "GET /style.css": _style,
    f"GET /wiki/spaces/{KEY}/pages/{{id}}": lambda call: view(
        "page", page=call.site.content.page(call.path["id"]), passes=call.passes
    ),
    "GET /browse/{key}": _issue,
}

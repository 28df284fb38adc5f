"""The front port: the API, and the web page for every other path."""

import json
from dataclasses import dataclass
from pathlib import Path

from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

PAGE = Path(__file__).with_name("page")
API_PATHS = ("/api", "/health", "/mcp", "/run_turn")
POLICY = (
    "default-src 'self'; img-src 'self' data: https:; style-src 'self'; connect-src 'self'; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# On some machines the system's own table gives `.js` a type that browsers refuse.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
NOT_BUILT = (
    "The web page was not built into this installation. In the source folder, with Node 20 or "
    "newer, run `make install`, then start WhyLedger again."
)


@dataclass(frozen=True)
class _Site:
    gateway: ASGIApp
    files: dict[str, Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        path = scope["path"]
        reading = scope["method"] in ("GET", "HEAD")
        to_api = path.startswith("/api/") or path in API_PATHS or not reading
        await (self.gateway if to_api else self._page(path))(scope, receive, send)

    def _page(self, path: str) -> Response:
        if path in self.files:
            return self.files[path]
        if "." in path:
            return PlainTextResponse("There is no such file.", 404, HEADERS)
        return self.files.get("/index.html") or PlainTextResponse(NOT_BUILT, 503, HEADERS)


def site(gateway: ASGIApp, page: Path = PAGE) -> ASGIApp:
    """The page is read once, so no request names a file and a rebuild cannot mix two versions."""
    contents = {
        f"/{file.relative_to(page).as_posix()}": file.read_bytes()
        for file in page.rglob("*")
        if file.suffix in MEDIA_TYPES
    }
    contents["/config.json"] = json.dumps({"auth": "token"}).encode()
    return _Site(gateway, {path: static_file(path, body) for path, body in contents.items()})


def redirect_once(app: ASGIApp, path: str, location: str) -> ASGIApp:
    """The first visit to `path` goes to `location`, and any later one to the start page."""
    locations = iter([location])

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != path:
            return await app(scope, receive, send)
        return await RedirectResponse(next(locations, "/"), 303)(scope, receive, send)

    return routed


def static_file(path: str, body: bytes) -> Response:
    # An asset's name holds a hash of its content.
    caching = "max-age=31536000, immutable" if path.startswith("/assets/") else "no-cache"
    return Response(body, 200, HEADERS | {"Cache-Control": caching}, MEDIA_TYPES[Path(path).suffix])

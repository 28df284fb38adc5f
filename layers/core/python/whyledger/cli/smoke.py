"""`whyledger smoke`: check a running environment from outside, as a PM would use it."""

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import HttpUrl

from whyledger.cli.inputs import checked
from whyledger.cli.terminal import say
from whyledger.errors import Misconfigured, NotSignedIn, Unavailable
from whyledger.settings import is_loopback, is_private

if TYPE_CHECKING:
    import httpx

PROJECT = "Smoke test"
REASON = "a smoke test needs something to remember"


def smoke(
    url: Annotated[str, typer.Argument(help="The site, as `cdk deploy` printed it.")],
    user: Annotated[str | None, typer.Option(help="A Cognito user; asks for the password.")] = None,
    token: Annotated[
        str | None, typer.Option(envvar="WHYLEDGER_SMOKE_TOKEN", help="An ID token, in its place.")
    ] = None,
    seconds: Annotated[int, typer.Option(min=1, help="How long one check may take.")] = 300,
) -> None:
    """Check a deployed environment. It publishes nothing, and erases the session that it opens."""
    import httpx

    address = httpx.URL(str(checked("The site", HttpUrl, url)))
    if not is_private(str(address)):
        raise Misconfigured("Give the site's https:// URL; http:// is allowed for loopback only.")
    if bool(user) == bool(token):
        raise Misconfigured("Give either --user or --token.")
    with httpx.Client(base_url=address.join("/"), trust_env=not is_loopback(str(address))) as http:
        site = _Site(http, seconds)
        try:
            for passed in _checks(site, lambda: token or _sign_in(site, str(user))):
                say(f"ok  {passed}")
        except httpx.HTTPError as error:
            raise Unavailable(f"{url} did not answer ({type(error).__name__}).") from None


class _Site:
    def __init__(self, http: "httpx.Client", seconds: int) -> None:
        self.http, self._seconds = http, seconds

    def call(self, method: str, path: str, expect: int = 200, **body: object) -> Any:
        """A 503 is waited out, because a paused database has to wake."""

        def attempt() -> "httpx.Response | None":
            response = self.http.request(method, path, json=body or None, timeout=35)
            return None if response.status_code == 503 else response

        response = self.until(f"{method} {path} stopped answering 503", attempt)
        is_json = "json" in response.headers.get("content-type", "") and response.content
        answer = response.json() if is_json else response.text
        if response.status_code != expect:
            why = answer.get("detail") if isinstance(answer, dict) else None
            raise Unavailable(
                f"{method} {path} gave {response.status_code}, not {expect}: "
                f"{why or response.text[:300]}"
            )
        return answer

    def until(self, what: str, condition: Callable[[], Any]) -> Any:
        import tenacity

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(operator.not_),
            wait=tenacity.wait_exponential(0.15, max=2, exp_base=1.5),
            stop=tenacity.stop_after_delay(self._seconds),
        )
        try:
            return retrying(condition)
        except tenacity.RetryError:
            raise Unavailable(f"Gave up after {self._seconds} seconds, before {what}.") from None

    def settled(self, path: str, busy: tuple[str, ...]) -> Any:
        def at_rest() -> Any:
            now = self.call("GET", path)
            if now["error"]:
                raise Unavailable(f"{path} failed: {now['error']}")
            return now["status"] not in busy and now

        return self.until(f"{path} had left {' and '.join(busy)}", at_rest)

    def say(self, session: str, text: str) -> str:
        turn_id = self.call("POST", f"{session}/messages", 202, text=text)["turn_id"]
        return str(self.settled(f"{session}/turns/{turn_id}", ("queued", "running"))["reply"])


def _checks(site: _Site, token: Callable[[], str]) -> Iterator[str]:
    site.call("GET", "/health")
    yield "the API is up"
    site.call("GET", "/")
    yield "the page is served"
    site.call("GET", "/api/sessions", 401)
    yield "the API refuses a stranger"
    site.http.headers["Authorization"] = f"Bearer {token()}"
    session = (
        "/api/sessions/" + site.call("POST", "/api/sessions", 201, project=PROJECT)["session_id"]
    )
    try:
        yield "signed in, and the database opened a session"
        site.say(session, f"/decide Check each deployment because {REASON}")
        if REASON not in site.say(session, "/why check each deployment"):
            raise Unavailable("The orchestrator did not give back the reason that it recorded.")
        yield "the orchestrator recorded a decision, and gave back its reason"
        wanted = {"artifact_type": "prd", "title": PROJECT, "publish_target": "none"}
        artifact = site.call("POST", f"{session}/artifacts", 201, **wanted)
        site.settled(f"/api/artifacts/{artifact['artifact_id']}", ("draft",))
        yield "the revision machine had a writer draft a PRD"
    finally:
        site.call("DELETE", f"{session}?confirm=true", 204)
    yield "the session is erased"


def _sign_in(site: _Site, user: str) -> str:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    config = site.call("GET", "/config.json")
    if not isinstance(config, dict) or config.get("auth") != "cognito":
        raise Misconfigured("This site does not sign in with Cognito; give --token.")
    region = config["domain"].split(".")[-3]  # https://PREFIX.auth.REGION.amazoncognito.com
    cognito: Any = boto3.client("cognito-idp", region, config=Config(signature_version=UNSIGNED))
    try:
        answer = cognito.initiate_auth(
            ClientId=config["clientId"],
            AuthFlow="USER_PASSWORD_AUTH",
            AuthParameters={
                "USERNAME": user,
                "PASSWORD": typer.prompt("Password", hide_input=True),
            },
        )
        if answer.get("ChallengeName") == "SOFTWARE_TOKEN_MFA":
            code = typer.prompt("One-time code")
            answer = cognito.respond_to_auth_challenge(
                ClientId=config["clientId"],
                ChallengeName="SOFTWARE_TOKEN_MFA",
                Session=answer["Session"],
                ChallengeResponses={"USERNAME": user, "SOFTWARE_TOKEN_MFA_CODE": code},
            )
    except (BotoCoreError, ClientError) as error:
        raise NotSignedIn(f"Cognito did not sign {user} in: {error}") from None
    if "AuthenticationResult" not in answer:
        raise NotSignedIn(f"Sign in on the page first: Cognito wants {answer['ChallengeName']}.")
    return str(answer["AuthenticationResult"]["IdToken"])

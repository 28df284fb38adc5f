"""Finding the server and the session."""

from typing import Annotated

import typer

from whyledger.cli.options import Project, UserId
from whyledger.local import data_folder
from whyledger.local.tokens import DEFAULT_USER, Tokens
from whyledger.settings import Settings


def chat(
    user_id: UserId = DEFAULT_USER,
    project: Project = "General",
    new: Annotated[bool, typer.Option("--new", help="Do not go on with an open session.")] = False,
) -> None:
    """Talk to the running server; review and publish too."""
    from whyledger.cli.chat.answers import Proposals, Session
    from whyledger.cli.chat.client import Client
    from whyledger.cli.chat.conversation import Conversation
    from whyledger.cli.chat.screen import show

    home = Settings.load().home
    client = Client(data_folder.server_url(home), Tokens(home).issue(user_id))
    recent = [] if new else client.page(Session, "/sessions", project=project, limit=1).items
    going_on = bool(recent) and recent[0].status in ("active", "paused")
    session = recent[0] if going_on else client.post(Session, "/sessions", project=project)
    opening = f"Going on with “{session.title}”" if going_on else "A new session"
    show(f"{opening} in {session.project}. /help lists the commands.", "bold")
    if waiting := client.get(Proposals, "/proposals", project=project, limit=1).total:
        show(f"Proposed decisions that wait for you in the page's inbox: {waiting}.")
    Conversation(client, session).run()

"""The tools. Their docstrings are what a client's model reads."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from whyledger.actions import suggestions
from whyledger.answers import why as asking
from whyledger.artifacts import freshness, store, versions
from whyledger.db.paging import Window
from whyledger.errors import Conflict
from whyledger.ledger import decisions, questions
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import Message, Summary, Text, Title
from whyledger.mcp import results
from whyledger.mcp.caller import CALLER
from whyledger.memory.recall import tier_search
from whyledger.projects import projects
from whyledger.projects.access import granted
from whyledger.search import wording
from whyledger.search.items import Scope
from whyledger.sources import passages

# Clients cut a long result short, so these stay well under 25,000 tokens.
DOCUMENT_CHARS = 30_000
LIST_CHARS = 30_000
_DOCUMENT_MATCHES = 5

Project = Annotated[Title | None, Field(description="A project's id, or the name of your own.")]


def list_projects() -> results.Projects:
    """List the projects that you are a member of, and your role in each."""
    caller = CALLER.get()
    with caller.services.db.autocommit() as tx:
        found = sorted(granted(tx, caller.user_id), key=lambda each: each.project.casefold())
    return results.Projects(
        projects=[results.Project(**vars(each), name=each.project) for each in found]
    )


def why(question: Message, project: Project = None) -> results.Why:
    """Find why something was decided: the decisions, their reasons, what was turned down, and
    where it was discussed. Ask in any words, or give a reference (D-7), a Jira key or a title."""
    caller = CALLER.get()
    with caller.services.db.autocommit() as tx:
        accesses = caller.projects(tx, project)
    answer = asking.ask(caller.services.memory, accesses, question)
    return results.Why(
        decisions=list(map(results.Answer.of, answer.decisions)),
        questions=[results.AnsweredQuestion(**vars(each)) for each in answer.questions],
        passages=list(map(results.Passage.of, answer.passages)),
    )


def list_decisions(
    project: Project = None,
    include_past: Annotated[bool, Field(description="Also those no longer in force.")] = False,
    cursor: str | None = None,
) -> results.Decisions:
    """List the decisions and constraints in force, oldest first, a page at a time."""
    caller = CALLER.get()
    with caller.services.db.autocommit() as tx:
        accesses, limit = caller.projects(tx, project), 50
        while True:
            page = decisions.list_in(tx, accesses, Window(cursor, limit), with_past=include_past)
            listed = list(map(results.Decision.of, page.items))
            found = results.Decisions(decisions=listed, next=page.next)
            if limit == 1 or len(found.model_dump_json()) <= LIST_CHARS:
                return found
            limit //= 2


def search(query: Message, project: Project = None) -> results.Found:
    """Search the decisions, the PRDs and backlogs, and the meetings and notes behind them."""
    caller = CALLER.get()
    memory = caller.services.memory
    with memory.db.autocommit() as tx:
        accesses = caller.projects(tx, project)
    scope = Scope.of(accesses)
    tier_search.refresh(memory, scope)
    asked = tier_search.Query(scope, query, ["document"], _DOCUMENT_MATCHES)
    decided = asking.decisions_for(memory, accesses, query, "outlined").decisions
    return results.Found(
        decisions=list(map(results.Answer.of, decided)),
        documents=[
            results.DocumentMatch(artifact_id=UUID(x.sources[0].id), title=x.title, text=x.text)
            for x in tier_search.search(memory, asked).related()
        ],
        passages=list(
            map(results.Passage.of, passages.find(memory.index, memory.db, accesses, query))
        ),
    )


def get_document(artifact_id: UUID, offset: Annotated[int, Field(ge=0)] = 0) -> results.Document:
    """Read the current version of a PRD, spec or backlog. A long one comes in parts."""
    from whyledger.documents.private_parts import without_private

    caller = CALLER.get()
    with caller.services.db.autocommit() as tx:
        artifact = store.get_for(tx, caller.user_id, artifact_id)
        version, stale = versions.current(tx, artifact), freshness.stale(tx, artifact)
    if version is None:
        raise Conflict("This document has no text yet.")
    content, end = without_private(version.content), offset + DOCUMENT_CHARS
    return results.Document(
        **vars(artifact),
        outdated_by=[each.ref for each in stale],
        content=content[offset:end],
        next_offset=end if end < len(content) else None,
    )


def ticket_context(
    key: Annotated[Summary, Field(description="A Jira key such as SHOP-12, or its URL.")],
    project: Project = None,
) -> results.Ticket:
    """Before you work on a Jira ticket: its story and acceptance criteria, the decisions behind it
    with their reasons and rejected options, and whether any of them has changed since."""
    from whyledger.mcp import tickets

    caller = CALLER.get()
    with caller.services.db.autocommit() as tx:
        return tickets.context(tx, caller.projects(tx, project), key)


def propose_decision(
    summary: Summary, reasoning: Text | None = None, project: Project = None
) -> results.Proposed:
    """Propose a decision to the product manager. It counts only once a person confirms it."""
    caller = CALLER.get()
    new = suggestions.Suggestion(summary=summary, reasoning=reasoning)
    with caller.services.db.transaction() as tx:
        proposal = suggestions.suggest(tx, caller.project(tx, project), new)
    return results.Proposed(
        proposal_id=proposal.proposal_id,
        status=proposal.status,
        repeats=proposal.repeats.summary if proposal.repeats else None,
    )


def ask_question(text: Summary, project: Project = None) -> results.Asked:
    """Leave a question for the product manager. Ask it again later to read the answer."""
    caller = CALLER.get()
    with caller.services.db.transaction() as tx:
        access = caller.project(tx, project)
        access.require("reviewer")
        projects.lock(tx, access.project_id)
        words = wording.plain(text)
        same = (x for x in reversed(questions.all_in(tx, access)) if wording.plain(x.text) == words)
        question = next(same, None) or questions.ask(tx, Actor(access), text)
    return results.Asked(**vars(question))


READING = (list_projects, why, list_decisions, search, get_document, ticket_context)
WRITING = (propose_decision, ask_question)

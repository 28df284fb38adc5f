"""Each table has one owning package, and only that package's SQL names it."""

import ast
import re
from pathlib import Path

import whyledger

PACKAGE = Path(whyledger.__file__).parent
OWNED = {
    "db": "schema_migrations outbox idempotency_keys jobs upload_parts",
    "projects": """access_tokens projects project_members project_briefs connections
        people invitations former_members project_visits""",
    "ledger": """sessions session_ledger session_events turns turn_options project_ledger decisions
        decision_links questions workflow_runs excerpts erasures decision_origins token_usage""",
    "search": "search_items search_removals",
    "sources": "sources source_versions source_turns proposals",
    "memory": """memory_items memory_sources memory_relations memory_tombstones
        memory_jobs memory_breakers memory_syntheses memory_notes memory_documents memory_remarks
        memory_settings preferences preference_tombstones feedback shared_context templates
        agentcore_records agentcore_events agentcore_purges agentcore_recalled agentcore_learned""",
    "context": "session_histories turn_records",
    "artifacts": """artifacts artifact_versions artifact_basis artifact_citations artifact_reviews
        artifact_seen review_requests comment_threads thread_comments""",
    "publishing": """publications publish_attempts publish_targets target_checks issue_originals
        page_copies kept_parts""",
    "agents": "compared_turns",
}
OWNERS = {table: package for package, tables in OWNED.items() for table in tables.split()}
# Each name after a keyword, and after the commas of a list such as `FROM a x, b y`.
NAMED = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE|USING|TABLE)\s+((?:\w+(?: \w+)?,\s+)*\w+)")


def tables_named_in(source):
    return {
        name
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for listed in NAMED.findall(node.value)
        for part in listed.split(",")
        if (name := part.split()[0]) in OWNERS
    }


def test_every_table_has_one_owner(db):
    with db.autocommit() as tx:
        tables = tx.values("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    assert sorted(tables) == sorted(" ".join(OWNED.values()).split())


def test_only_its_owner_names_a_table():
    paths = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py")]
    named = {
        (path, name) for path in paths for name in tables_named_in((PACKAGE / path).read_text())
    }
    assert {name for _, name in named} == set(OWNERS)
    assert [f"{path}: {name}" for path, name in named if path.parts[0] != OWNERS[name]] == []


def test_a_table_is_seen_in_a_formatted_string_and_in_a_list():
    source = 'f"SELECT {x} FROM turns t, sessions s JOIN decisions USING (id)"; "from questions"'
    assert tables_named_in(source) == {"turns", "sessions", "decisions"}

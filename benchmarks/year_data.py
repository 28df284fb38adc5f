"""One team's project, day by day, written through the product's own actions.

Two things are done in SQL, for speed: an artifact's versions 2 to 19 are copies of its first, and
the vector of a meeting's turn or a document's passage is the normalised sum of its sentences'.
"""

import random
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

from benchmarks.recall_data import product_project
from benchmarks.running import up
from whyledger.actions import approval, artifacts, comments, decisions, proposals, sessions, sources
from whyledger.actions.reviews import Remarks
from whyledger.db import outbox
from whyledger.db.database import Database, Tx, jsonb
from whyledger.db.migrate import migrate
from whyledger.ledger import questions, queue, runs
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import markdown
from whyledger.ledger.project_ledger import Actor
from whyledger.local.postgres import Postgres
from whyledger.memory import catch_up
from whyledger.memory.tuning import Tuning
from whyledger.models.embedders import LocalEmbedder
from whyledger.projects import members, projects
from whyledger.projects.access import access_to
from whyledger.sources import proposal_rows, readers

PROJECT, DAYS, TURNS, VERSIONS = "Shop", 250, 800, 20
TEAM = ["pm", "ana", "bo", "chen", "dara", "eli", "fay", "gus", "hana", "ivo"]
DAYS_PER_FEATURE = 5

FEATURES = """checkout billing onboarding search delivery returns loyalty catalogue invoicing
    payroll analytics messaging scheduling inventory pricing reviews referrals subscriptions
    warehouse marketplace gifting reservations tipping allergens recipes forecasting procurement
    signup permissions translations coupons couriers kiosk rostering budgeting taxes wallet
    sampling packaging compliance disputes bundles waitlist contracts franchising catering
    surveys recalls auctions leasing""".split()  # noqa: SIM905
THINGS = """reminders exports receipts drafts approvals photos filters dashboards alerts logs
    templates imports webhooks comments labels previews limits reports errors tooltips fees
    refunds sessions links attachments digests badges shortcuts archives invitations quotas
    summaries banners histories passwords maps calendars signatures ratings widgets""".split()  # noqa: SIM905
RULES = """are kept for {n} days|go out by {way} only|need sign-off from {who}|work offline|
    are hidden from {who}|load within {n} seconds|are capped at {n} a week|ship in release {n}|
    can be undone for {n} minutes|are free for the first {n} months|are checked by {who}|
    default to {way}|sync every {n} hours|are encrypted at rest|show the newest {n} first|
    stay out of the pilot|are translated by {who}|expire after {n} attempts|use the old layout|
    are measured by weekly use|get a screen of their own|are bought from a vendor"""
WAYS = ["email", "push", "text message", "the inbox", "a printed slip"]
WHO = ["finance", "support", "suppliers", "managers", "guests", "legal", "drivers"]
REASONS = """{who} asked for it in {n} interviews|it cut complaints from {who} by {n} percent|
    the audit requires it|anything else takes {n} weeks longer|{way} was read most in the pilot|
    a competitor lost customers over it|it costs {n} cents less for each order"""
REMARKS = """I looked at the {it} with {who} last week|What do we do about the {it}|
    The {it} confuse {who} more than I expected|We could send the {it} by {way}"""


def _filled(chance: random.Random, choices: str, **more: str) -> str:
    words = {"n": chance.randrange(2, 60), "way": chance.choice(WAYS), "who": chance.choice(WHO)}
    return chance.choice(choices.split("|")).strip().format(**words, **more)


def subject(number: int) -> str:
    """What the decision with this number, from zero, is about. Each feature has forty."""
    return f"{FEATURES[number // len(THINGS)]} {THINGS[number % len(THINGS)]}"


def statement(chance: random.Random, about: str) -> tuple[str, str]:
    return f"{about.capitalize()} {_filled(chance, RULES)}", _filled(chance, REASONS)


class Year:
    def __init__(self, db: Database) -> None:
        self.db, self.chance = db, random.Random(0)
        said = " ".join(turn.text for turn in product_project()[0].turns)
        self.talk = [x for x in re.split(r"[.?!]+(?: |$)", said) if x and ":" not in x]
        self.remarks = [_filled(self.chance, REMARKS, it=subject(n)) for n in range(8 * DAYS)]
        self.made: list[Decision] = []
        with db.transaction() as tx:
            self.project_id = projects.find_or_create(tx, TEAM[0], PROJECT).project_id
            for member in TEAM[1:]:
                members.admit(tx, self.project_id, member, "editor")

    def day(self, number: int) -> None:
        at = datetime.now(UTC) - timedelta(days=(DAYS - number) * 365 / DAYS)
        with self.db.transaction() as tx:
            user_id = TEAM[number % len(TEAM)]
            access = access_to(tx, user_id, self.project_id)
            session = sessions.open_session(tx, user_id, project=str(self.project_id))
            actor = Actor(access, session.session_id)
            self._meet(tx, actor, number, at)
            self._decide(tx, actor, number, at)
            self._chat(tx, user_id, session.session_id, number)
            if number % DAYS_PER_FEATURE:
                self._write(tx, actor, number)
            runs.dismiss(tx, self.project_id)

    def _meet(self, tx: Tx, actor: Actor, day: int, at: datetime) -> None:
        """It names three decisions. Two are confirmed; the third is dismissed, or still waits."""
        chance, topical = self.chance, self.remarks[max(8 * day - 24, 0) : 8 * day + 8]
        lines = []
        for _ in range(TURNS - 3):
            pools = (chance.choice([self.talk, topical]) for _ in range(chance.randint(1, 3)))
            lines.append(
                f"{chance.choice(TEAM[1:]).title()}: {'. '.join(map(chance.choice, pools))}."
            )
        for about in (subject(8 * day), subject(8 * day + 1), f"the demo on day {day}"):
            lines.append("Ana: Decision: {} because {}.".format(*statement(chance, about)))
        name = f"Meeting {day}.txt"
        taken = sources.store(
            tx, Tuning(), actor.access, name, readers.read(name, "\n".join(lines), at)
        )
        sql = "SELECT proposal_id FROM proposals WHERE source_id = %s ORDER BY created_at"
        *wanted, other = tx.values(sql, (taken.source_id,))
        for key in wanted:
            proposal_rows.edit(tx, key, {"tags": [FEATURES[day // DAYS_PER_FEATURE]]})
        self.made += proposals.confirm_all(tx, actor.access.user_id, wanted, {})
        if day % 2:
            proposal_rows.dismiss(tx, actor.access, [other])

    def _decide(self, tx: Tx, actor: Actor, day: int, at: datetime) -> None:
        """Six more, of which one changes a recent decision. One in twenty has no reason."""
        tags = [FEATURES[day // DAYS_PER_FEATURE]]
        for number in range(8 * day + 2, 8 * day + 8):
            old = None
            if number % 8 == 7:
                old = self.made.pop(-self.chance.randint(1, min(len(self.made), 60)))
            about = " ".join(old.summary.split()[:2]) if old else subject(number)
            summary, reason = statement(self.chance, about)
            new = decisions.NewDecision(
                summary=summary,
                kind="constraint" if number % 25 == 3 else "decision",
                reasoning=reason if self.chance.random() > 0.05 else None,
                rejected_options=[_filled(self.chance, RULES)] if number % 4 == 2 else None,
                supersedes=old.decision_id if old else None,
                tags=None if old else tags,
                decided_at=at + timedelta(hours=1),
            )
            self.made.append(decisions.record(tx, actor, new))
        asked = questions.ask(tx, actor, f"Who owns the {subject(8 * day)}?", tags)
        if day % 5:
            questions.resolve(tx, actor, asked.question_id, self.chance.choice(WHO))

    def _chat(self, tx: Tx, user_id: str, session_id: UUID, day: int) -> None:
        lease = queue.acquire(tx, user_id, session_id)
        assert lease
        for text in self.remarks[8 * day : 8 * day + 4]:
            sessions.send_text(tx, user_id, session_id, text)
        while claimed := queue.claim_next(tx, lease):
            queue.store_reply(tx, lease, claimed.turn_id, markdown("Noted."))
            queue.finish(tx, lease, claimed.turn_id)

    def _write(self, tx: Tx, actor: Actor, day: int) -> None:
        """One in four has no tags, so that every later decision is newer than it."""
        feature, kind = FEATURES[day // DAYS_PER_FEATURE], day % DAYS_PER_FEATURE
        content = f"# {feature.title()}, part {kind}\n\n" + "".join(
            f"## Requirement {n}\n\n{each.summary} ({each.ref}).\n\n"
            f"{'. '.join(self.chance.sample(self.talk, 3))}.\n\n"
            for n, each in enumerate(self.made[-14:], 1)
        )
        new = artifacts.NewArtifact(
            artifact_type="prd" if kind % 2 else "technical_spec",
            title=f"{feature.title()}, part {kind}",
            publish_target="confluence",
            content=content,
            tags=None if kind == 1 else [feature],
        )
        key = artifacts.create(tx, actor, new).artifact_id
        _copy_versions(tx, key)
        artifacts.edit(tx, actor, key, f"{content}The last edit.\n", VERSIONS - 1)
        if day % 10 == 1:
            comments.start(tx, actor, key, comments.NewThread(text="Is this still the plan?"))
        else:
            approval.approve(tx, actor, key, Remarks(version=VERSIONS))


def _copy_versions(tx: Tx, artifact_id: UUID) -> None:
    for table in ("artifact_versions", "artifact_basis", "artifact_seen"):
        tx.run(
            f"""INSERT INTO {table} SELECT copy.* FROM {table} t, generate_series(2, %s) n,
                    jsonb_populate_record(t, jsonb_build_object('version', n)) copy
                WHERE t.artifact_id = %s""",
            (VERSIONS - 1, artifact_id),
        )
    tx.run("UPDATE artifacts SET version = %s WHERE artifact_id = %s", (VERSIONS - 1, artifact_id))


def _embed_speech(tx: Tx, sentences: list[str]) -> None:
    embedder = LocalEmbedder()
    embedder.prepare(wait=True)
    tx.run("CREATE TEMP TABLE sentences (said text PRIMARY KEY, vector halfvec)")
    tx.run(
        "INSERT INTO sentences SELECT key, value::halfvec FROM jsonb_each_text(%s)",
        (jsonb(dict(zip(sentences, embedder.embed(sentences), strict=True))),),
    )
    tx.run(
        """UPDATE search_items SET embedder = %s, embedding = (
               SELECT l2_normalize(sum(vector)) FROM sentences
               WHERE said = ANY(string_to_array(
                   replace(replace(text, E'.\\n\\n', '. '), E'\\n', '. ') || ' ', '. ')))
           WHERE kind IN ('turn', 'passage') AND private_to IS NULL
             AND text NOT LIKE 'Decision:%%'""",
        (embedder.name,),
    )


def build(home: Path, days: int) -> None:
    home.mkdir(parents=True)
    postgres = Postgres(home)
    with postgres.running(), closing(Database(postgres.url())) as db:
        migrate(db)
        outbox.register(db, runs.Start, lambda _: None)
        outbox.register(db, queue.WorkQueue, lambda _: None)
        year = Year(db)
        for number in range(days):
            year.day(number)
            if number.bit_count() == 1:
                with db.autocommit() as tx:
                    tx.run("ANALYZE")
        with db.transaction() as tx:
            catch_up.of_project(tx, Tuning(), year.project_id)
            _embed_speech(tx, year.talk + year.remarks[: 8 * days])
        with db.autocommit() as tx:
            tx.run("VACUUM ANALYZE")
        # The product embeds and compares all the rest.
        with up(home) as server:
            for member in TEAM:
                server.client(member).until("/memory/status", lambda x: not x["pending"], 2)
        with db.autocommit() as tx:
            tx.run("VACUUM ANALYZE")

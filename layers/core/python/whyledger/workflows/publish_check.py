"""Try a target for the PM, as a publish would before its first write."""

from whyledger.answers.publish_views import rendered
from whyledger.artifacts import store
from whyledger.atlassian.skills import SiteError
from whyledger.errors import Invalid
from whyledger.ledger import runs
from whyledger.publishing import checks, target_checks, targets
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.target_checks import TargetCheck
from whyledger.publishing.writer_calls import site_in
from whyledger.services import Services
from whyledger.workflows.publish_sender import LEASE_SECONDS
from whyledger.workflows.steps import Call, held


def check_target(services: Services, call: Call) -> None:
    run = call.run
    with services.db.autocommit() as tx:
        runs.hold(tx, run, LEASE_SECONDS)
        artifact = store.get_for(tx, run.user_id, run.subject_id)
        asked = target_checks.get(tx, artifact)
    if asked is None or asked.done:
        return
    outcome = TargetCheck(target_config=asked.target_config, done=True)
    try:
        with services.db.autocommit() as tx:
            items = rendered(tx, artifact).items
            site = site_in(services, tx, artifact.access)
        target = targets.parse(artifact.publish_target, asked.target_config)
        outcome.notes = checks.check(site, items, target).notes
    except Blocked as error:
        outcome.problem = error.problem
    except (SiteError, Invalid) as error:
        outcome.problem = PublishProblem(code=error.code, detail=error.detail)
    with held(services, run) as (tx, _):  # a newer request would have overtaken this run
        target_checks.save(tx, artifact, outcome)

"""Saving, removing and testing a person's own connections."""

from importlib import import_module

from whyledger.atlassian import access_skills
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import CHECK_MODEL, Checked, NoRequest
from whyledger.errors import ChildFailed, Forbidden, Unavailable
from whyledger.memory.engines import worker
from whyledger.projects import connection_forms, connections
from whyledger.projects.connection_forms import AtlassianForm, ModelForm
from whyledger.projects.connections import Name, OwnConnection
from whyledger.projects.encryption import SecretLost
from whyledger.publishing.targets import SANDBOX
from whyledger.publishing.writer_calls import site_of
from whyledger.services import Services

JOB = "test_connection"
Form = AtlassianForm | ModelForm


class Trial(DeferredModel):
    name: Name
    own: OwnConnection | None
    """None for the installation's."""


def save(services: Services, tx: Tx, user_id: str, form: Form) -> None:
    own = _connection(services, tx, user_id, form)
    connections.save(tx, own)
    if own.name == "model":
        worker.try_again_for(tx, user_id)


def remove(services: Services, tx: Tx, user_id: str, name: Name) -> None:
    connections.delete(tx, user_id, name)
    if name == "model":
        _require_laptop(services)
        worker.try_again_for(tx, user_id)


def start_test(services: Services, tx: Tx, user_id: str, form: Form) -> jobs.Run:
    """Test what the form holds, without saving it; or with an empty form, what is in use."""
    name: Name = "model" if isinstance(form, ModelForm) else "atlassian"
    if form.model_fields_set:
        own: OwnConnection | None = _connection(services, tx, user_id, form)
    else:
        own = connections.get(tx, user_id, name)
    return jobs.add(tx, user_id, None, JOB, Trial(name=name, own=own))


def run_test(services: Services, job: jobs.Claim) -> None:
    """A writer makes the call, so the test takes the way that real work takes."""
    trial = Trial.model_validate(job.request)
    if trial.own and not all(map(services.cipher.has_key_for, trial.own.secrets.values())):
        checked = Checked(ok=False, detail=SecretLost().detail)
    else:
        checked = (_test_model if trial.name == "model" else _test_site)(services, trial.own)
    with services.db.autocommit() as tx:
        jobs.finish(tx, job, checked)


def _test_site(services: Services, own: OwnConnection | None) -> Checked:
    site = site_of(services, own)
    if site.url is None:
        return Checked(ok=False, detail="No Atlassian site is connected. Connect yours first.")
    checked = access_skills.report(site.ask)
    if site.name == SANDBOX:
        checked.detail = f"This is the sandbox, not a real site. {checked.detail}"
    return checked


def _test_model(services: Services, own: OwnConnection | None) -> Checked:
    if not connections.with_model(services.settings, own).has_model:
        return Checked(ok=False, detail="No model is connected. Choose a provider and a model.")
    try:
        return services.children.using(own).call(CHECK_MODEL, NoRequest())
    except (ChildFailed, Unavailable) as error:
        return Checked(ok=False, detail=error.detail)


def _connection(services: Services, tx: Tx, user_id: str, form: Form) -> OwnConnection:
    if isinstance(form, AtlassianForm):
        old = connections.get(tx, user_id, "atlassian")
        return connection_forms.atlassian(
            form, user_id, old, services.cipher, on_aws=services.on_aws
        )
    _require_laptop(services)
    old = connections.get(tx, user_id, "model")
    own = connection_forms.model(form, user_id, old, services.cipher)
    import_module("strands")  # before any work does: two threads at once get a half-made package
    return own


def _require_laptop(services: Services) -> None:
    if services.on_aws:
        raise Forbidden(
            "Here everyone uses the same model, which whoever deploys WhyLedger chooses.",
            code="laptop_only",
        )

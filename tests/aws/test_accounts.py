"""An invitation with an email makes a Cognito account, if its domain is allowed."""

import json
from dataclasses import replace
from functools import partial

import pytest
from botocore.stub import Stubber

from tests.support.chat import services_for
from whyledger.api.app import Api
from whyledger.aws import accounts
from whyledger.aws.clients import client
from whyledger.settings import Settings

POOL = "us-east-1_example"
DANA = {"UserPoolId": POOL, "Username": "dana@example.com", "DesiredDeliveryMediums": ["EMAIL"]}
VERIFIED = [
    {"Name": "email", "Value": "dana@example.com"},
    {"Name": "email_verified", "Value": "true"},
]


@pytest.fixture
def cognito():
    with Stubber(client("cognito-idp")) as stub:
        yield stub
        stub.assert_no_pending_responses()


def test_an_owner_invites_by_email_and_members_see_addresses_for_ids(db, cognito):
    make_account = partial(accounts.invite, POOL, ["example.com"])
    api = Api(replace(services_for(db, Settings()), make_account=make_account))

    def call(user, method, path, expect, **body):
        claims = {"sub": f"id-of-{user}", "email": f"{user}@example.com"}
        context = {"stage": "", "path": path, "authorizer": {"claims": claims}}
        event = {"httpMethod": method, "path": path, "requestContext": context}
        answer = api.handle(event | {"body": json.dumps(body)})
        assert answer["statusCode"] == expect, answer["body"]
        return json.loads(answer["body"])

    project = "/api/projects/" + call("pm", "POST", "/api/projects", 201, name="Shop")["project_id"]
    invite = partial(call, "pm", "POST", f"{project}/invitations", role="editor")
    for outside in ("dana@example.org", "dana@mail.example.com", "dana@example.com.test"):
        assert invite(422, email=outside)["code"] == "domain_not_allowed"
    invite(422, email="dana@example.org@example.com")
    cognito.add_client_error("admin_create_user", "LimitExceededException")
    assert "LimitExceeded" in invite(503, email="dana@example.com")["detail"]
    assert call("pm", "GET", f"{project}/invitations", 200)["items"] == []

    cognito.add_response("admin_create_user", {}, DANA | {"UserAttributes": VERIFIED})
    code = invite(201, email=" Dana@Example.com ")["code"]
    call("dana", "POST", "/api/invitations/accept", 200, code=code)
    members = call("dana", "GET", f"{project}/members", 200)["items"]
    assert [each["name"] for each in members] == ["pm@example.com", "dana@example.com"]
    call("dana", "POST", f"{project}/invitations", 403, role="viewer", email="sam@example.com")


@pytest.mark.parametrize("has_signed_in", [False, True])
def test_an_account_that_exists_gets_a_new_password_only_if_it_has_no_own(cognito, has_signed_in):
    cognito.add_client_error("admin_create_user", "UsernameExistsException")
    resend = DANA | {"MessageAction": "RESEND"}
    if has_signed_in:
        refusal = "UnsupportedUserStateException"
        cognito.add_client_error("admin_create_user", refusal, expected_params=resend)
    else:
        cognito.add_response("admin_create_user", {}, resend)
    accounts.invite(POOL, ["example.com"], "dana@example.com")

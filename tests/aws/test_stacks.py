import json
import re
import ssl
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from stacks import bundles
from stacks.environment import ZONE_IDS
from tests.support.aws.templates import Templates, arn, listed
from whyledger import errors
from whyledger.errors import Misconfigured
from whyledger.ledger.runs import Machine
from whyledger.workflows.functions import FUNCTIONS

pytestmark = pytest.mark.timeout(900)

STATES = [
    pytest.param(state, id=f"{file.name.split('.')[0]}-{name}")
    for file in sorted((bundles.ROOT / "statemachines").glob("*.asl.json"))
    for name, state in json.loads(file.read_text())["States"].items()
    if state["Type"] == "Task"
]
RELEASED_IDS = {
    "Vpc8378EB38",
    "AuroraSubnetsC4DF45C9",
    "Aurora2CBAB212",
    "AuroraWriter14FF9353",
    "AuroraReader0522537B",
    "Users0A0EEA89",
    "LongTermMemory",
    "whyledgerproddataAuroraSecret90458D003fdaad7efa858a3daf9490cf0a702aeb",
    "AtlassianSettingsC9368608",
    "ResearchSettings37DE5043",
}
AWS_ERRORS = (
    {"States.ALL", "States.Timeout", "Sandbox.Timedout"}
    | {
        f"Lambda.{name}Exception"
        for name in (
            "Service",
            "AWSLambda",
            "SdkClient",
            "TooManyRequests",
            "ClientExecutionTimeout",
        )
    }
    | {"Lambda.ResourceNotReadyException"}
)


@pytest.fixture(params=["dev", "prod"])
def either(request):
    return request.getfixturevalue(request.param)


def test_cfn_lint_finds_no_error(dev, prod):
    lint = [Path(sys.executable).with_name("cfn-lint"), "--non-zero-exit-code", "error", "--"]
    done = subprocess.run([*lint, *dev.files, *prod.files], capture_output=True, text=True)
    assert len(dev.files) == len(prod.files) == 4
    assert done.returncode == 0, done.stdout


def test_cdk_nag_finds_nothing_here_and_does_find_a_careless_wildcard(synthesized):
    def findings(name):
        report = json.loads((synthesized / name / "validation-report.json").read_text())
        return [
            each["ruleName"] for plugin in report["pluginReports"] for each in plugin["violations"]
        ]

    assert findings("dev") == findings("prod") == []
    assert "AwsSolutions-IAM5[Resource::*]" in findings("careless")


def test_more_concurrency_than_the_database_can_take_fails_at_synthesis(synthesized):
    assert "Raise max_acu, or lower api_concurrency" in (synthesized / "greedy.txt").read_text()


def test_an_account_with_a_low_quota_can_reserve_nothing(synthesized, dev):
    reserved = json.loads((synthesized / "unreserved.json").read_text())
    assert list(reserved.values()) == [None] * len(dev.functions)


def test_the_manual_gives_what_each_environment_reserves(dev, prod):
    totals = [
        sum(part.properties["ReservedConcurrentExecutions"] for part in each.functions.values())
        for each in (dev, prod)
    ]
    manual = " ".join((bundles.ROOT / "docs/deploy.md").read_text().split())
    assert "{} in `dev`, {} in `prod`".format(*totals) in manual


def test_a_draft_outwaits_the_longest_other_draft_and_holds_up_no_other_step():
    states = json.loads((bundles.ROOT / "statemachines/revision.asl.json").read_text())["States"]
    write = states.pop("Write")
    assert write["Parameters"]["FunctionName"] not in json.dumps(states)
    retry = next(x for x in write["Retry"] if "Lambda.TooManyRequestsException" in x["ErrorEquals"])
    waits = (
        retry["IntervalSeconds"] * retry["BackoffRate"] ** n for n in range(retry["MaxAttempts"])
    )
    assert sum(min(each, retry["MaxDelaySeconds"]) for each in waits) > write["TimeoutSeconds"]


def test_synthesis_looked_nothing_up(either):
    assert "missing" not in json.loads((either.folder / "manifest.json").read_text())


def test_every_package_has_a_wheel_for_the_deployed_platform(tmp_path):
    bundles.install("agents", bundles.Target(), tmp_path, "--dry-run")
    with pytest.raises(Misconfigured, match="agents bundle could not be built"):
        bundles.install("agents", bundles.Target(python="3.8"), tmp_path, "--dry-run")


def test_the_bundles_hold_nothing_of_the_laptop(synthesized):
    (layer,), (agents,) = (synthesized.glob(f"bundles/{name}-*") for name in ("layer", "agents"))
    for bundle in (layer / "python", agents):
        assert (bundle / "whyledger/db/migrations/0001_core.sql").exists()
        assert all((bundle / name).is_dir() for name in ("tenacity", "mdit_py_plugins"))
        for name in ("moto", "rattler", "fastembed", "typer", "whyledger/local", "whyledger/cli"):
            assert not (bundle / name).exists()
    assert not (layer / "python/strands").exists()
    assert not list(agents.rglob("*.pyc"))


def test_the_bundles_trust_the_rds_authority_of_every_supported_region(synthesized):
    layer, agents = synthesized.glob("bundles/**/rds-authorities.pem")
    assert layer.read_text() == agents.read_text()
    trusted = str(ssl.create_default_context(cafile=layer).get_ca_certs())
    assert all(f"Amazon RDS {region} Root CA RSA2048 G1" in trusted for region in ZONE_IDS)


def test_without_the_page_synthesis_says_how_to_build_it(tmp_path):
    with pytest.raises(Misconfigured, match="make install"):
        bundles.build(folder=tmp_path, page=tmp_path)


def test_the_database_is_encrypted_private_and_signs_in_with_iam(either):
    cluster = either.only("RDS::DBCluster")
    assert cluster["StorageEncrypted"]
    assert cluster["EnableIAMDatabaseAuthentication"]
    routed = {route["RouteTableId"] for route in either.of("EC2::Route").values()}
    subnets = either.only("RDS::DBSubnetGroup")["SubnetIds"]
    for link in either.of("EC2::SubnetRouteTableAssociation").values():
        assert (link["SubnetId"] in subnets) == (link["RouteTableId"] not in routed)


def test_subnets_are_placed_by_zone_id(either):
    subnets = either.of("EC2::Subnet").values()
    assert {subnet["AvailabilityZoneId"] for subnet in subnets} == {"use1-az1", "use1-az2"}
    assert not any("AvailabilityZone" in subnet for subnet in subnets)


def test_dev_pauses_and_nothing_wakes_it_more_than_hourly(dev):
    assert dev.only("RDS::DBCluster")["ServerlessV2ScalingConfiguration"]["MinCapacity"] == 0
    assert len(dev.of("RDS::DBInstance")) == len(dev.of("EC2::NatGateway")) == 1
    for schedule in dev.of("Scheduler::Schedule").values():
        assert schedule["ScheduleExpression"].startswith("cron(0 ")


def test_the_database_and_the_users_are_kept_unless_marked_disposable(dev, prod, synthesized):
    kept = ("RDS::DBCluster", "RDS::DBInstance", "Cognito::UserPool")
    disposable = Templates(synthesized / "disposable")
    for templates, policy in ((dev, "Retain"), (prod, "Retain"), (disposable, "Delete")):
        names = [name for kind in kept for name in templates.of(kind)]
        names += [name for name in templates.of("SecretsManager::Secret") if "Aurora" in name]
        for event in ("DeletionPolicy", "UpdateReplacePolicy"):
            assert {templates.raw[name][event] for name in names} == {policy}
        protected = policy == "Retain"
        assert templates.only("RDS::DBCluster")["DeletionProtection"] == protected
        assert (templates.only("Cognito::UserPool")["DeletionProtection"] == "ACTIVE") == protected


def test_prod_has_two_zones_and_keeps_agentcore_memory(prod):
    (memory,) = prod.of("BedrockAgentCore::Memory")
    assert prod.raw[memory]["DeletionPolicy"] == "Retain"
    cluster = prod.only("RDS::DBCluster")
    assert cluster["BackupRetentionPeriod"] >= 7
    assert len(prod.of("RDS::DBInstance")) == len(prod.of("EC2::NatGateway")) == 2


def test_what_holds_data_keeps_the_id_that_it_was_released_with(prod):
    """CloudFormation replaces a resource whose id changes, and blanks a secret whose text does."""
    assert set(prod.raw) >= RELEASED_IDS
    assert {each.get("SecretString") for each in prod.of("SecretsManager::Secret").values()} == {
        None,
        '{"WHYLEDGER_ATLASSIAN_EMAIL": "", "WHYLEDGER_ATLASSIAN_TOKEN": ""}',
        '{"WHYLEDGER_RESEARCH_MCP": ""}',
    }


def test_only_the_api_makes_accounts_and_only_where_a_domain_is_allowed(dev, prod):
    told = {
        name: x.environment.get("WHYLEDGER_AWS_INVITE_DOMAINS") for name, x in prod.parts.items()
    }
    assert {name: json.loads(x) for name, x in told.items() if x} == {"api": ["example.com"]}
    grants = [json.dumps(each.raw).count("cognito-idp:AdminCreateUser") for each in (dev, prod)]
    assert grants == [0, 1]


def test_everything_that_runs_waits_for_the_migrations(either):
    for name, part in either.parts.items():
        assert ("Schema" in either.raw[part.id].get("DependsOn", [])) == (name != "migrate")


def test_concurrency_cannot_outgrow_the_databases_connections(either):
    def pool(part):
        return json.loads(part.environment["WHYLEDGER_AWS_DATABASE"])["connections"]

    functions = either.functions.values()
    most = sum(part.properties["ReservedConcurrentExecutions"] * pool(part) for part in functions)
    sessions = json.loads(
        either.functions["api"].environment["WHYLEDGER_AWS_ORCHESTRATOR_SESSIONS"]
    )
    most += len(sessions) * pool(either.runtimes["orchestrator"])
    capacity = either.only("RDS::DBCluster")["ServerlessV2ScalingConfiguration"]["MaxCapacity"]
    assert most <= 0.8 * 189 * capacity


def test_every_handler_is_deployed_on_arm64_with_the_shared_layer(either):
    handlers = {file.stem for file in (bundles.ROOT / "lambdas").glob("*.py")}
    assert set(either.functions) == handlers >= set(FUNCTIONS)
    for part in either.functions.values():
        assert part.properties["Architectures"] == ["arm64"]
        assert part.properties["Layers"][0].startswith("Shared")
        assert part.properties["TracingConfig"] == {"Mode": "Active"}


def test_every_route_but_health_has_an_authorizer(either):
    resources = either.of("ApiGateway::Resource")
    routes = {
        resources[method["ResourceId"]]["PathPart"]: method["AuthorizationType"]
        for method in either.of("ApiGateway::Method").values()
    }
    assert routes == {"{proxy+}": "COGNITO_USER_POOLS", "mcp": "CUSTOM", "health": "NONE"}
    (own,) = [x for x in either.of("ApiGateway::Authorizer").values() if x["Type"] == "TOKEN"]
    assert own["AuthorizerResultTtlInSeconds"] == 0
    stage = either.only("ApiGateway::Stage")
    assert stage["MethodSettings"][0]["ThrottlingRateLimit"] > 0
    assert "query" not in stage["AccessLogSetting"]["Format"].lower()


def test_the_gateways_own_errors_are_the_apis_problems(dev):
    answers = {
        each["ResponseType"]: each for each in dev.of("ApiGateway::GatewayResponse").values()
    }
    for kind, status, code in (
        ("UNAUTHORIZED", 401, "not_signed_in"),
        ("REQUEST_TOO_LARGE", 413, "too_large"),
        ("THROTTLED", 429, "too_many"),
        ("DEFAULT_5XX", 503, "unavailable"),
    ):
        problem = json.loads(answers[kind]["ResponseTemplates"]["application/json"])
        assert (problem["status"], problem["code"]) == (status, code)
        assert answers[kind]["StatusCode"] == str(status)
        content_type = answers[kind]["ResponseParameters"]["gatewayresponse.header.Content-Type"]
        assert content_type == "'application/problem+json'"


def test_the_machines_are_the_very_files_and_may_call_their_functions(either):
    machines = either.of("StepFunctions::StateMachine").values()
    by_name = {each["StateMachineName"].rpartition("-")[2]: each for each in machines}
    assert set(by_name) == set(get_args(Machine))
    for name, machine in by_name.items():
        text = (bundles.ROOT / f"statemachines/{name}.asl.json").read_text()
        assert machine["DefinitionString"] == text
        for called in re.findall(r"\$\{(\w+)\}", text):
            function = arn("lambda", f"function:{machine['DefinitionSubstitutions'][called]}")
            role = machine["RoleArn"].rpartition("/")[2]
            assert either.allows(role, "lambda:InvokeFunction", function)


@pytest.mark.parametrize("state", STATES)
def test_every_task_has_a_timeout_a_catch_and_only_real_error_names(state):
    caught = [name for rule in state["Catch"] for name in rule["ErrorEquals"]]
    retried = [name for rule in state.get("Retry", []) for name in rule["ErrorEquals"]]
    assert state["TimeoutSeconds"] > 0
    assert "Lambda.ResourceNotReadyException" in retried  # a function that idled for weeks
    assert caught[-1] == "States.ALL"
    assert "States.Timeout" in caught or not state["Resource"].endswith("waitForTaskToken")
    for name in {*caught, *retried} - AWS_ERRORS:
        assert issubclass(getattr(errors, name), errors.WhyLedgerError)


def holders(templates, action, resource):
    return {
        n for n, part in templates.parts.items() if templates.allows(part.role, action, resource)
    }


def test_only_the_two_writers_can_read_the_atlassian_secret(either):
    (secret,) = [
        name for name in either.of("SecretsManager::Secret") if name.startswith("Atlassian")
    ]
    readers = {
        role
        for role in either.of("IAM::Role")
        if either.allows(role, "secretsmanager:GetSecretValue", either.value_of(secret))
    }
    assert readers == {either.runtimes[name].role for name in ("confluence", "jira")}


def test_the_api_encrypts_peoples_tokens_and_only_the_writers_decrypt_them(either):
    ((name, key),) = either.of("KMS::Key").items()
    assert key["EnableKeyRotation"]
    assert holders(either, "kms:Encrypt", either.value_of(name, "Arn")) == {"api"}
    assert holders(either, "kms:Decrypt", either.value_of(name, "Arn")) == {"confluence", "jira"}


def test_the_orchestrator_may_invoke_research_and_only_workflows_the_writers(either):
    def callers(name):
        runtime = either.value_of(either.runtimes[name].id, "AgentRuntimeArn")
        return holders(either, "bedrock-agentcore:InvokeAgentRuntime", runtime)

    assert callers("research") == {"orchestrator"}
    assert callers("confluence") == callers("jira") == {"write", "publish", "site_jobs"}
    assert callers("orchestrator") == {"api", "sweep"}


def test_the_function_that_reads_files_can_call_only_the_database_and_memory(either):
    granted = [each["Action"] for each in either.statements(either.parts["jobs"].role)]
    services = {action.split(":")[0] for actions in granted for action in listed(actions)}
    assert services == {"rds-db", "lambda", "sqs", "logs", "xray", "ec2"}


def test_only_what_searches_may_call_the_embedder(dev):
    embedder = "arn:aws:bedrock:us-east-1::foundation-model/amazon.titan-embed-text-v2:0"
    searching = {"api", "mcp_server", "memory", "orchestrator", "promotion", "write"}
    assert holders(dev, "bedrock:InvokeModel", embedder) == searching
    assert not holders(dev, "bedrock:InvokeModelWithResponseStream", embedder)


def test_nothing_on_a_turns_path_may_call_agentcore_memory(either):
    (memory,) = either.of("BedrockAgentCore::Memory")
    for action in ("CreateEvent", "RetrieveMemoryRecords", "BatchCreateMemoryRecords"):
        resource = either.value_of(memory, "MemoryArn")
        assert holders(either, f"bedrock-agentcore:{action}", resource) == {"mirror"}


def test_the_children_have_no_database_and_no_network_of_ours(either):
    for name, part in either.runtimes.items():
        actions = {a for each in either.statements(part.role) for a in listed(each["Action"])}
        child = name != "orchestrator"
        assert ("rds-db:connect" not in actions) == (not part.subnets) == child
        assert part.properties["ProtocolConfiguration"] == ("A2A" if child else "HTTP")


def test_every_log_expires_those_that_agentcore_makes_too(either):
    retentions = [*either.of("LogRetention").values()]
    assert {each["LogGroupName"] for each in retentions} == {
        f"/aws/bedrock-agentcore/runtimes/{part.id}-DEFAULT" for part in either.runtimes.values()
    }
    groups = [*retentions, *either.of("Logs::LogGroup").values()]
    assert {each["RetentionInDays"] for each in groups} in ({14}, {90})


def test_the_preference_strategy_is_steered_and_writes_where_recall_reads(dev):
    memory = dev.only("BedrockAgentCore::Memory")
    (strategy,) = [each["CustomMemoryStrategy"] for each in memory["MemoryStrategies"]]
    steering = strategy["Configuration"]["UserPreferenceOverride"]
    assert strategy["NamespaceTemplates"] == ["/preferences/{actorId}/"]
    role = memory["MemoryExecutionRoleArn"].rpartition("/")[2]
    for stage in ("Extraction", "Consolidation"):
        assert "ways of" in steering[stage]["AppendToPrompt"]
        model = arn("bedrock", f"inference-profile/{steering[stage]['ModelId']}")
        assert dev.allows(role, "bedrock:InvokeModel", model)
    # The text replaces AgentCore's instructions, and its pipeline knows these names only.
    operations = re.findall(r"\w+Memory", steering["Consolidation"]["AppendToPrompt"])
    assert set(operations) == {"AddMemory", "UpdateMemory", "SkipMemory"}


def test_every_schedule_has_dead_letters_on_both_legs_and_prod_sweeps_each_minute(prod):
    (queue,) = prod.of("SQS::Queue")
    by_arn = {prod.value_of(part.id, "Arn"): part for part in prod.functions.values()}
    schedules = set()
    for schedule in prod.of("Scheduler::Schedule").values():
        target = schedule["Target"]
        function, role = by_arn[target["Arn"]], target["RoleArn"].rpartition("/")[2]
        assert target["DeadLetterConfig"]["Arn"] == queue
        assert function.properties["DeadLetterConfig"]["TargetArn"] == queue
        assert prod.allows(role, "lambda:InvokeFunction", target["Arn"])
        assert prod.allows(role, "sqs:SendMessage", queue)
        assert prod.allows(function.role, "sqs:SendMessage", queue)
        order = json.loads(target["Input"]).get("schedule")
        schedules.add((function.name, order, schedule["ScheduleExpression"]))
    assert schedules >= {
        ("sweep", None, "rate(1 minute)"),
        ("memory", "hourly", "cron(0 * * * ? *)"),
        ("memory", "daily", "cron(0 3 * * ? *)"),
    }


def test_alarms_cover_failed_workflows_dead_letters_and_the_outbox(either):
    alarms = either.of("CloudWatch::Alarm").values()
    names = {alarm["AlarmName"].split("-", 2)[2] for alarm in alarms}
    assert names == {"dead-letters", "outbox-age", *(f"{m}-failed" for m in get_args(Machine))}
    assert all(alarm["AlarmActions"] == list(either.of("SNS::Topic")) for alarm in alarms)


def test_cloudfront_passes_the_api_through_uncached_and_unrewritten(dev):
    site = dev.only("CloudFront::Distribution")["DistributionConfig"]
    behaviours = {each["PathPattern"]: each for each in site["CacheBehaviors"]}
    assert {"/api/*", "/health", "/mcp"} <= set(behaviours)
    for each in behaviours.values():
        assert each["CachePolicyId"] == "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"  # CachingDisabled
        assert "DELETE" in each["AllowedMethods"]
        assert "FunctionAssociations" not in each
    assert not any("ResponsePagePath" in each for each in site["CustomErrorResponses"])


def test_the_page_is_told_how_to_sign_in(dev):
    config = dev.resolve(json.loads((dev.folder / "config.json").read_text()))
    (domain,), (client,) = dev.of("Cognito::UserPoolDomain"), dev.of("Cognito::UserPoolClient")
    sign_in = f"https://{domain}.auth.us-east-1.amazoncognito.com"
    assert config == {"auth": "cognito", "domain": sign_in, "clientId": client}


def test_the_pages_routes_lead_to_the_page_and_files_stay_files(dev):
    code = dev.only("CloudFront::Function")["FunctionCode"]
    uris = json.dumps(["/", "/sessions/7", "/assets/a-1.js", "/config.json"])
    script = f"{code}; console.log({uris}.map(uri => handler({{request: {{uri}}}}).uri).join())"
    routed = subprocess.run(["node", "-e", script], capture_output=True, text=True, check=True)
    assert routed.stdout.strip() == "/index.html,/index.html,/assets/a-1.js,/config.json"


def test_the_page_may_reach_cognito_which_sends_it_back_to_the_site(dev):
    headers = dev.only("CloudFront::ResponseHeadersPolicy")["ResponseHeadersPolicyConfig"]
    policy = headers["SecurityHeadersConfig"]["ContentSecurityPolicy"]["ContentSecurityPolicy"]
    assert re.search(
        r"connect-src 'self' https://\S+\.auth\.us-east-1\.amazoncognito\.com;", policy
    )
    client = dev.only("Cognito::UserPoolClient")
    (site,) = dev.of("CloudFront::Distribution")
    assert client["CallbackURLs"] == client["LogoutURLs"] == [f"https://{site}/"]
    assert (client["AllowedOAuthFlows"], client.get("GenerateSecret")) == (["code"], None)

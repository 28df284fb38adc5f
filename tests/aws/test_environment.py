import json
import subprocess
import sys

import pytest

from stacks import bundles, environment
from whyledger.errors import Misconfigured

ENTRIES = json.loads((bundles.ROOT / "cdk.json").read_text())["context"]["environments"]


def choose(env="dev", region=None, settings=None, **changes):
    dev = ENTRIES["dev"] | changes | {"settings": ENTRIES["dev"]["settings"] | (settings or {})}
    return environment.chosen(
        {"environments": {"dev": dev, "aws2": dev}, "env": env, "region": region}.get
    )


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"env": "staging"}, "Unknown env 'staging': cdk.json has dev"),
        ({"env": ""}, "Unknown env ''"),
        ({"region": "us-west-1"}, "us-west-1 is not supported, because AgentCore"),
        ({"env": "aws2"}, "Cognito refuses a sign-in domain with aws"),
        ({"preference_model": "claude"}, "preference_model: claude is not the id"),
        ({"settings": {"WHYLEDGER_MODEL": "bedrock:arn:aws:bedrock:::a/b.c"}}, "an ARN will not"),
        ({"min_acu": 4}, "min_acu is above max_acu"),
        ({"durable": True, "disposable": True}, "both durable and disposable"),
        ({"preference_model": "eu.anthropic.claude"}, "cannot be called from us-east-1"),
        ({"invite_domains": ["*.example.com"]}, "invite_domains"),
        ({"durabel": True}, "dev.durabel"),
        ({"settings": {"WHYLEDGER_MODEL": "openai:gpt"}}, "WHYLEDGER_MODEL is bedrock:ID or none"),
        (
            {"settings": {"WHYLEDGER_EMBEDDER": "bedrock:amazon.nova"}},
            "neither a Titan nor a Cohere",
        ),
        ({"settings": {"WHYLEDGER_ATLASSIAN_TOKEN": "x"}}, "does not belong in cdk.json"),
        ({"settings": {"WHYLEDGER_CONFLUENCE_TOKEN": "x"}}, "does not belong in cdk.json"),
        ({"settings": {"WHYLEDGER_ATLASSIAN_SITE": "http://a.invalid"}}, "SITE: give an https"),
        ({"settings": {"TZ": "Paris"}}, "Paris is not a time zone"),
        ({"settings": {"WHYLEDGER_MODLE": "x"}}, "WHYLEDGER_MODLE is not a setting"),
        ({"settings": {"WHYLEDGER_PROMPT_FORMAT": "yaml"}}, "FORMAT: Input should be 'text'"),
    ],
)
def test_a_wrong_environment_is_refused_by_its_cause(wrong, cause):
    with pytest.raises(Misconfigured, match=cause):
        choose(**wrong)


def test_the_default_is_dev_and_the_deployers_own_settings_play_no_part(monkeypatch):
    monkeypatch.setenv("WHYLEDGER_MODEL", "nonsense")
    chosen = choose(None, "eu-west-1", {"WHYLEDGER_MEMORY_EXTRACT_AFTER_SECONDS": "5"})
    assert (chosen.name, chosen.region) == ("dev", "eu-west-1")
    assert chosen.settings["WHYLEDGER_MEMORY_EXTRACT_AFTER_SECONDS"] == "5"


def test_a_time_zone_is_passed_on_only_if_one_is_named():
    assert "TZ" not in choose().settings
    assert choose(settings={"TZ": "Asia/Tokyo"}).settings["TZ"] == "Asia/Tokyo"


@pytest.mark.parametrize("region", environment.ZONE_IDS)
@pytest.mark.parametrize("name", ENTRIES)
def test_text_stays_in_the_regions_own_geography(name, region):
    asia = {"ap-northeast-1": "jp", "ap-south-1": "apac", "ap-southeast-2": "au"}
    chosen = environment.chosen({"environments": ENTRIES, "env": name, "region": region}.get)
    for model_id in (chosen.preference_model, chosen.bedrock_id("WHYLEDGER_MODEL")):
        assert model_id.startswith(f"{asia.get(region, region[:2])}.anthropic.")


def test_the_guide_has_a_new_users_password_sent_by_email():
    guide = (bundles.ROOT / "docs/deploy.md").read_text().replace("\\\n", "")
    (command,) = [line for line in guide.splitlines() if "admin-create-user" in line]
    assert "--desired-delivery-mediums EMAIL" in command


def test_the_app_fails_with_only_the_message(monkeypatch, tmp_path):
    monkeypatch.setenv("CDK_CONTEXT_JSON", '{"env": "qa"}')
    monkeypatch.setenv("CDK_OUTDIR", str(tmp_path))
    done = subprocess.run([sys.executable, bundles.ROOT / "app.py"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("Unknown env 'qa': cdk.json has dev, prod.\n")
    assert "Traceback" not in done.stderr

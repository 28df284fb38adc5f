"""What people type to connect, and where a saved secret may go. Nothing here opens a socket."""

import pytest
from pydantic import ValidationError

from whyledger.errors import Invalid
from whyledger.projects import addresses, connection_forms
from whyledger.projects.connection_forms import AtlassianForm, ModelForm
from whyledger.projects.connections import with_model
from whyledger.projects.encryption import KEY_FILE, KeyFile, SecretLost
from whyledger.settings import Settings

ACME, HERE, THERE = "https://acme.atlassian.net", "https://a.invalid/v1", "https://b.invalid/v1"


@pytest.fixture
def cipher(tmp_path):
    return KeyFile(tmp_path)


@pytest.fixture
def model(cipher):
    def connect(old=None, model="openai:m", **form):
        return connection_forms.model(ModelForm(model=model, **form), "pm", old, cipher)

    return connect


@pytest.mark.parametrize(
    "typed",
    [
        "acme.atlassian.net",
        " HTTPS://Acme.Atlassian.net/ ",
        "https://acme.atlassian.net:443/wiki/spaces/ENG/pages/1/Plan#goal",
        "acme.atlassian.net./browse/PAY-1?focusedCommentId=2",
    ],
)
def test_any_link_into_a_site_names_it(typed):
    assert addresses.site(typed, cloud_only=True) == ACME


@pytest.mark.parametrize(
    "typed",
    [
        *("", "acme", "pm@acme.example", "acme atlassian net", "ftp://acme.atlassian.net"),
        *("http://acme.atlassian.net", "https://pm:hush@acme.atlassian.net", "https://[::1"),
        *("https://acme.atlassian.net:port", "https://id.atlassian.com", "https://a.b\\.c.net"),
    ],
)
def test_what_is_no_site_is_refused_without_being_quoted(typed):
    with pytest.raises(Invalid, match="https://") as refused:
        addresses.site(typed, cloud_only=False)
    assert "hush" not in refused.value.detail


@pytest.mark.parametrize(
    "typed",
    [
        *("localhost:8766", "https://wiki.acme.invalid", "https://acme.atlassian.net.invalid"),
        *("https://acme.atlassian.net:8443", "https://notatlassian.net", "https://10.0.0.1"),
    ],
)
def test_on_aws_a_site_is_an_atlassian_cloud_one(typed):
    assert addresses.site(typed, cloud_only=False)
    with pytest.raises(Invalid, match="Only Atlassian Cloud"):
        addresses.site(typed, cloud_only=True)


@pytest.mark.parametrize(
    ("provider", "typed", "address"),
    [
        ("openai", "localhost:11434/v1/", "http://localhost:11434/v1"),
        ("openai", f"{HERE}/chat/completions", HERE),
        ("openai", "http://gpu-box:8000/v1", "http://gpu-box:8000/v1"),
        ("anthropic", f"{HERE}/messages", "https://a.invalid"),
    ],
)
def test_a_servers_address_is_taken_as_its_manual_gives_it(provider, typed, address):
    assert addresses.model_server(typed, provider) == address


@pytest.mark.parametrize("token", ["two words", "line\nbreak", "sk-…abcd", "x" * 5000])
def test_a_token_that_was_copied_badly_is_refused(token):
    with pytest.raises(ValidationError, match="copy it again"):
        AtlassianForm(token=token)


def test_a_key_is_kept_only_for_its_address(model, cipher):
    saved = model(base_url=HERE, api_key="hush")
    renamed = model(saved, "OpenAI: other", base_url=f"{HERE}/")
    assert renamed.account == "openai:other"
    assert renamed.secret(cipher, "api_key").get_secret_value() == "hush"
    assert model(saved, base_url=THERE).secrets == {}
    assert model(saved, base_url=HERE, api_key="").secrets == {}
    with pytest.raises(Invalid, match="Give the API key"):
        model(saved, "anthropic:m")
    with pytest.raises(Invalid, match="unencrypted"):
        model(base_url="http://a.invalid/v1", api_key="hush")


def test_the_environments_key_is_used_only_at_the_environments_address(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", HERE)
    monkeypatch.setenv("OPENAI_API_KEY", "hush")
    for same in (model(), model(base_url=HERE)):
        assert with_model(Settings(), same).own_model is None
    own = with_model(Settings(), model(base_url=THERE)).own_model
    assert (own.base_url, own.api_key) == (THERE, None)


@pytest.mark.parametrize("change", [{"user_id": "other"}, {"address": THERE}])
def test_a_ciphertext_is_bound_to_its_person_and_address(model, cipher, change):
    with pytest.raises(SecretLost):
        model(base_url=HERE, api_key="hush").model_copy(update=change).secret(cipher, "api_key")


@pytest.mark.parametrize("left", [None, "", "another key"])
def test_after_a_lost_key_nothing_falls_back_and_typing_again_mends_it(model, tmp_path, left):
    settings = Settings(home=tmp_path, model="openai:installed")
    saved, key = model(base_url=HERE, api_key="hush"), tmp_path / KEY_FILE
    assert key.stat().st_mode & 0o077 == 0
    key.unlink() if left is None else key.write_text(left)
    assert not with_model(settings, saved).has_model
    with pytest.raises(Invalid, match="type each token or key again"):
        model(saved, base_url=HERE)
    mended = with_model(settings, model(saved, base_url=HERE, api_key="new"))
    assert mended.own_model.api_key.get_secret_value() == "new"
    assert with_model(mended, None) is settings

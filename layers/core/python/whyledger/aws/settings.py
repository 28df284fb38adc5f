"""What the stacks tell a function or runtime. It is told of a thing only if its role may use it."""

from pydantic_settings import BaseSettings, SettingsConfigDict

from whyledger.deferred import DeferredModel
from whyledger.errors import Misconfigured
from whyledger.ledger.runs import Machine

SECRET_SETTINGS = {
    "WHYLEDGER_ATLASSIAN_EMAIL": "atlassian_email",
    "WHYLEDGER_ATLASSIAN_TOKEN": "atlassian_token",
    "WHYLEDGER_CONFLUENCE_TOKEN": "confluence_token",
    "WHYLEDGER_RESEARCH_MCP": "research_mcp",
}
"""The keys that a secret may hold, and their fields of `Settings`."""


class Aurora(DeferredModel):
    host: str
    port: int
    name: str
    user: str
    connections: int
    wait_seconds: int


class AwsSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WHYLEDGER_AWS_", frozen=True)

    database: Aurora | None = None
    runtimes: dict[str, str] = {}
    """ARNs by name."""
    machines: dict[Machine, str] = {}
    functions: dict[str, str] = {}
    orchestrator_sessions: list[str] = []
    memory_id: str = ""
    memory_prefix: str = ""
    secret: str = ""
    user_pool: str = ""
    invite_domains: list[str] = []
    token_key: str = ""
    """The KMS key for people's own tokens."""
    agent: str = ""
    """Which agent a runtime is."""

    @property
    def aurora(self) -> Aurora:
        if self.database is None:
            raise Misconfigured("WHYLEDGER_AWS_DATABASE is not set; deploy with `cdk deploy`.")
        return self.database

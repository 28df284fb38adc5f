"""One environment's entry in `cdk.json`, checked before anything is built."""

import json
import re
from collections.abc import Callable
from typing import Annotated, Any, Self
from zoneinfo import available_timezones

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from whyledger.aws.settings import SECRET_SETTINGS
from whyledger.context.tuning import Tuning as PromptTuning
from whyledger.errors import Misconfigured
from whyledger.memory.tuning import Tuning as MemoryTuning
from whyledger.models.embedders import embedder_for
from whyledger.settings import Settings

ZONE_IDS = {
    region: (f"{short}-az1", f"{short}-az2")
    for region, short in {
        "ap-northeast-1": "apne1",
        "ap-south-1": "aps1",
        "ap-southeast-2": "apse2",
        "eu-central-1": "euc1",
        "eu-west-1": "euw1",
        "us-east-1": "use1",
        "us-east-2": "use2",
        "us-west-2": "usw2",
    }.items()
}
"""Where AgentCore Runtime can join a VPC. These are ids, since zone names differ by account."""

GEOGRAPHIES = {
    "ap-northeast-1": ("jp", "apac"),
    "ap-south-1": ("apac",),
    "ap-southeast-2": ("au", "apac"),
    **{region: (region[:2],) for region in ZONE_IDS if region.startswith(("eu-", "us-"))},
}
"""The inference profiles that a region belongs to, the narrowest first."""
PROFILE_PREFIXES = {"global"}.union(*GEOGRAPHIES.values())

_NOT_IN_CDK_JSON = {"home", "database_url", *SECRET_SETTINGS.values()}
_CONNECTIONS_PER_ACU, _MOST_CONNECTIONS = 189, 2000


Domain = Annotated[
    str, StringConstraints(to_lower=True, pattern=r"^([A-Za-z0-9-]+\.)+[A-Za-z0-9-]+$")
]


class Environment(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"^[a-z][a-z0-9]{0,15}$")
    region: str
    settings: dict[str, str]
    preference_model: str
    memory_prefix: str = Field(default="", pattern=r"^(/[A-Za-z0-9_-]+)*$")
    alarm_email: str = Field(default="", pattern=r"^$|^\S+@\S+$")
    invite_domains: list[Domain] = []
    """An invitation may make an account only for an email address at one of these."""
    durable: bool
    """Two zones for everything, long backups and logs, and required MFA."""
    disposable: bool = False
    """The database and the user pool are destroyed with their stack."""
    min_acu: float = Field(ge=0, multiple_of=0.5)
    max_acu: float = Field(ge=1, le=256, multiple_of=0.5)
    api_concurrency: int = Field(ge=1)
    step_concurrency: int = Field(ge=1)
    reserve_concurrency: bool = True
    """Off for an account whose Lambda quota is too low to reserve any. That is then the bound."""
    orchestrators: int = Field(ge=1, le=32)
    requests_per_second: int = Field(ge=1)

    @property
    def prefix(self) -> str:
        return f"whyledger-{self.name}"

    @property
    def pauses(self) -> bool:
        return self.min_acu == 0

    @property
    def connections(self) -> int:
        """The fewest that Aurora allows at this capacity."""
        return min(int(self.max_acu * _CONNECTIONS_PER_ACU), _MOST_CONNECTIONS)

    def bedrock_id(self, setting: str) -> str | None:
        return self.settings[setting].partition("bedrock:")[2] or None

    @model_validator(mode="before")
    @classmethod
    def _in_own_geography(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """Fill in `{geography}`. An unknown region is refused by its own check."""
        geography = GEOGRAPHIES.get(str(entry.get("region")), ("us",))[0]
        return dict(json.loads(json.dumps(entry).replace("{geography}", geography)))

    @field_validator("name")
    @classmethod
    def _fit_for_cognito(cls, name: str) -> str:
        if reserved := re.search("aws|amazon|cognito", name):
            raise ValueError(f"Cognito refuses a sign-in domain with {reserved[0]} in its name")
        return name

    @field_validator("preference_model")
    @classmethod
    def _grantable(cls, model_id: str) -> str:
        if not re.fullmatch(r"[a-z0-9-]+\.[\w.:-]+", model_id):
            raise ValueError(
                f"{model_id} is not the id of a Bedrock model or of one of AWS's inference "
                "profiles, from which the roles' rights are derived; an ARN will not do"
            )
        return model_id

    @field_validator("region")
    @classmethod
    def _supported(cls, region: str) -> str:
        if region not in ZONE_IDS:
            raise ValueError(
                f"{region} is not supported, because AgentCore Runtime must be able to join a "
                f"VPC there; use one of {', '.join(ZONE_IDS)}"
            )
        return region

    @field_validator("settings")
    @classmethod
    def _deployable(cls, settings: dict[str, str]) -> dict[str, str]:
        given = {name: value for name, value in settings.items() if value}
        for name in ("WHYLEDGER_MODEL", "WHYLEDGER_EMBEDDER"):
            if given.get(name) != "none" and not given.get(name, "").startswith("bedrock:"):
                raise ValueError(f"on AWS, {name} is bedrock:ID or none")
            if given[name] != "none":
                cls._grantable(given[name].removeprefix("bedrock:"))
        for name, value in given.items():
            if name != "TZ":
                _check_setting(name, value)
            elif value not in available_timezones():
                raise ValueError(f"TZ: {value} is not a time zone, such as Europe/Paris")
        return given

    @model_validator(mode="after")
    def _capacity_is_a_range(self) -> Self:
        if self.min_acu > self.max_acu:
            raise ValueError("min_acu is above max_acu")
        return self

    @model_validator(mode="after")
    def _kept_or_not(self) -> Self:
        if self.durable and self.disposable:
            raise ValueError("an environment cannot be both durable and disposable")
        return self

    @model_validator(mode="after")
    def _profiles_serve_the_region(self) -> Self:
        elsewhere = PROFILE_PREFIXES - {"global", *GEOGRAPHIES[self.region]}
        named = map(self.bedrock_id, ("WHYLEDGER_MODEL", "WHYLEDGER_EMBEDDER"))
        for model_id in filter(None, (self.preference_model, *named)):
            if model_id.partition(".")[0] in elsewhere:
                raise ValueError(
                    f"{model_id} cannot be called from {self.region}; begin it with {{geography}}"
                )
        return self


def chosen(context: Callable[[str], Any]) -> Environment:
    """The environment that `-c env=` names, in the region that `-c region=` may name."""
    entries, name = context("environments"), context("env")
    name = "dev" if name is None else name
    if name not in entries:
        raise Misconfigured(f"Unknown env {name!r}: cdk.json has {', '.join(entries)}.")
    region = {} if context("region") is None else {"region": context("region")}
    try:
        return Environment.model_validate(entries[name] | region | {"name": name})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join([name, *map(str, first["loc"])])
        raise Misconfigured(f"{where}: {first['msg'].removeprefix('Value error, ')}.") from None


def _check_setting(name: str, value: str) -> None:
    owners: dict[str, Any] = {
        "WHYLEDGER_MEMORY_": MemoryTuning,
        "WHYLEDGER_PROMPT_": PromptTuning,
        "WHYLEDGER_": Settings,
    }
    for prefix, owner in owners.items():
        field = name.removeprefix(prefix).lower()
        if field in _NOT_IN_CDK_JSON:
            raise ValueError(f"{name} does not belong in cdk.json; see docs/deploy.md")
        if name == prefix + field.upper() and field in owner.model_fields:
            try:
                # On its own, and apart from the variables of whoever is deploying.
                checked = owner(_env_prefix="WHYLEDGER_UNUSED_", **{field: value})
            except ValidationError as error:
                cause = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise ValueError(f"{name}: {cause}") from None
            if isinstance(checked, Settings):
                embedder_for(checked)
            return
    raise ValueError(f"{name} is not a setting")

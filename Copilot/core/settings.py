"""The settings in force for one request, frozen so that they can cross threads."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

Rule = Literal["allow", "ask", "deny"]
EFFORTS = ("low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class Provider:
    """A provider other than GitHub. `model` is one that its configuration names, if any."""

    name: str
    host: str
    model: str
    secrets: tuple[str, ...] = field(repr=False)
    _json: str = field(repr=False)

    def config(self) -> dict[str, Any]:
        """A fresh copy of the SDK's ProviderConfig."""
        config: dict[str, Any] = json.loads(self._json)
        return config

    def without(self, field_: str) -> "Provider":
        config = {name: value for name, value in self.config().items() if name != field_}
        return replace(self, _json=json.dumps(config, sort_keys=True))


@dataclass(frozen=True)
class Webhook:
    """An endpoint for alerts. Its URL is a password."""

    url: str = field(repr=False)
    format: str = "auto"

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", self.url.strip("<>\"' \t\r\n"))


@dataclass(frozen=True)
class Rules:
    """Judge the last `window` steps every `interval`; escalate after `corrections` whispers."""

    interval: int
    window: int
    corrections: int


@dataclass(frozen=True)
class RuntimeAddress:
    """An external runtime if `url` is set, else a child process: `path`, or the managed one."""

    path: str
    # Empty for the plugin's own, so that the bot's directory can be moved.
    home: str = ""
    url: str = ""
    token: str = field(default="", repr=False)
    # Empty for github.com.
    github_host: str = ""

    @property
    def location(self) -> str:
        """Where this runtime's sessions are stored."""
        return self.url or self.home

    def home_under(self, directory: Path) -> Path:
        return Path(self.home) if self.home else directory / "home"


@dataclass(frozen=True)
class Traits:
    """What a model can do and how it behaves. None is not known."""

    tools: bool | None = None
    vision: bool | None = None
    # The most tokens that it takes in a request.
    window: int | None = None
    # Its reasoning comes in the text, and only the end of it is marked.
    opens_in_reasoning: bool | None = None
    # It has made a real tool call, so one that it writes as text is a slip and no habit.
    calls_tools: bool | None = None


@dataclass(frozen=True)
class Access:
    """The way to a model. Without a provider, it is GitHub's."""

    runtime: RuntimeAddress
    provider: Provider | None
    model: str = ""
    effort: str = ""
    github_token: str = field(default="", repr=False)
    token_source: str = ""
    # Said instead of "no credentials", when the settings show which one is missing.
    hint: str = field(default="", compare=False)
    overrides: Traits = Traits()
    # The group of settings that it comes from: "provider" or "fallback".
    group: str = "provider"

    @property
    def source(self) -> str:
        """Where the words go."""
        return self.provider.host if self.provider else "github"


@dataclass(frozen=True)
class WebSearch:
    """Through a SearXNG `instance`, or GitHub; or the `problem` with GitHub's credentials."""

    instance: str = ""
    github: Access | None = None
    problem: str = ""


@dataclass(frozen=True)
class Limits:
    per_minute: int
    person_tokens: int
    conversation_tokens: int
    total_tokens: int
    steps: int
    seconds: int
    silence: int
    queue: int
    concurrent: int
    # None is a share of what the plan has left.
    credits: float | None = None


@dataclass(frozen=True)
class Permissions:
    read: Rule = "allow"
    write: Rule = "ask"
    shell: Rule = "ask"
    web: Rule = "ask"
    # Whether `full` holds for this request, and whether it was asked for but does not.
    full: bool = False
    full_withheld: bool = False
    # The first words of each command that needs no approval in the sandbox.
    commands: tuple[tuple[str, ...], ...] = ()
    # They are for a job's copy, from which nothing comes out unreviewed.
    job: bool = False

    @property
    def approvers_only(self) -> bool:
        """Whether the model acts so freely that it may read nobody else's words."""
        return self.full or self.job


@dataclass(frozen=True)
class JobSettings:
    setup: str = ""
    check: str = ""
    remote: str = "origin"
    # The network's, which no op can set.
    system_prompt: str = ""

    @property
    def commands(self) -> str:
        return f"{self.setup} {self.check}"


@dataclass(frozen=True)
class Alerting:
    channel: str
    webhook: Webhook | None
    webhook_events: frozenset[str]


@dataclass(frozen=True)
class Settings:
    approvers: frozenset[int]
    system_prompt: str
    backlog_lines: int
    compact_at: int
    workspace: str
    # The bot's own files, which no workspace or command may reach.
    private_paths: tuple[Path, ...]
    mcp_file: str
    sandbox: bool
    read_paths: tuple[str, ...]
    permissions: Permissions
    commands: frozenset[str]
    joinable: frozenset[str]
    allow_hosts: frozenset[str]
    limits: Limits
    supervision: Rules | None
    supervisor_model: str
    alerting: Alerting
    # The start of a page's link, or empty if there are no pages.
    page_url: str
    jobs: JobSettings = JobSettings()
    plugins: tuple[str, ...] = ()
    web_search: WebSearch | None = None
    self_approval: bool = True

    @property
    def only_from(self) -> frozenset[int] | None:
        """The approvers, if the model may read nobody else's lines."""
        return self.approvers if self.permissions.approvers_only else None

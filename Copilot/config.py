"""The settings under supybot.plugins.Copilot, and the questions that supybot-wizard asks."""

from collections.abc import Callable
from typing import Any

from supybot import conf, registry
from supybot.registry import Boolean, NonNegativeInteger, PositiveInteger, String

from .alerts.events import FORMATS
from .core.alert import Event
from .core.i18n import _
from .core.settings import EFFORTS
from .providers import github, presets
from .settings import credentials, kinds, values, websearch
from .settings.kinds import Channels, LineCount, Names, checked, choice, names_among


def configure(advanced: bool) -> None:
    from supybot.questions import anything, expect, output

    conf.registerPlugin("Copilot", True)

    def ask(name: str, question: str) -> None:
        while True:
            try:
                values.node(name).set(anything(question))
                return
            except registry.InvalidRegistryValue as error:
                output(str(error))

    provider = expect(_("Where do the models come from?"), presets.NAMES[1:], default="github")
    values.node("provider").setValue(provider)
    if provider == "github":
        ask("githubToken", _("Your GitHub token? Leave it empty to use 'copilot login' later."))
    else:
        ask("provider.baseUrl", _("The endpoint's URL? Leave it empty for the provider's own."))
        ask("provider.apiKey", _("Your API key, if it needs one?"))
        ask("model", _("Which model?"))
    output(_("Once the bot is running, a channel's ops switch it on with 'copilot enable'."))


Copilot = conf.registerPlugin("Copilot")


def _add(name: str, value: Any, *, op: bool = False, bot_wide: bool = False) -> None:
    *path, last = name.split(".")
    group = Copilot
    for part in path:
        group = conf.registerGroup(group, part)
    if bot_wide:
        conf.registerGlobalValue(group, last, value)
    else:
        conf.registerChannelValue(group, last, value, opSettable=op)


def _secret(
    name: str,
    check: Callable[[str], None],
    help_: str,
    destination: values.Destination | None = None,
) -> None:
    _add(name, kinds.secret(check, destination)("", help_, private=True))


Rule = choice("allow", "ask", "deny")
Trait = choice("auto", "True", "False")

# fmt: off
_add("enabled", Boolean(False, _(
    """Whether the agent reads and answers in the channel.""")), op=True)
_add("systemPrompt", String("", _(
    """Instructions for the model, added to the built-in ones. Under full permissions only the
    network's value counts, since ops can set a channel's.""")), op=True)
_add("marker", checked(kinds.check_marker)("[AI]", _(
    """Opens each answer. Some networks require generated text to be marked.""")), op=True)
_add("maxLines", LineCount(4, _(
    """Lines sent per answer, at most 20. The rest is behind 'copilot more' or a page.""")),
    op=True)
_add("backlogLines", NonNegativeInteger(20, _(
    """The most channel lines that go along with a request as background, chosen from the asker's
    discussion. 0 collects none.""")), op=True)
_add("relays", kinds.Masks([], _(
    """Nicks or hostmasks of bridges. A line of theirs such as '<dana> text' counts as dana's, who
    has her own limits and no authority.""")), op=True)
_add("bufferSize", NonNegativeInteger(500, _(
    """Lines kept in memory per channel, for background and the irc_read tool.""")))
_add("allow", choice("auto", "everyone", "registered", "voiced", "ops", "approvers", "nobody")(
    "auto", _(
    """Who may ask in the channel. 'registered' needs a services account or a bot user. 'nobody'
    locks the agent off. 'auto' is 'approvers' with a workspace or MCP servers, else
    'everyone'.""")))
_add("approvers", kinds.BotUsers([], _(
    """Names of the bot users who may approve the agent's actions. The owner always may.""")))
_add("selfApproval", Boolean(True, _(
    """Whether approvers may approve what they have asked for. False makes it need another.""")))
_add("directMessages", choice("nobody", "registered", "members", "everyone")("members", _(
    """Who may ask in private. 'members' are those of an enabled channel, and the bot's
    admins.""")))
_add("model", String("", _(
    """The model to use. On GitHub, empty picks a cheap one for chat and GitHub's default for
    coding. Any other provider needs one.""")))
_add("reasoningEffort", choice("", *EFFORTS)("", _(
    """How hard the model thinks. Empty leaves it to the model.""")))
_add("models", Names([], _(
    """The models that ops may pick with 'copilot model'.""")))
_add("compactAt", PositiveInteger(16_000, _(
    """Tokens of history at which a conversation without a workspace is summarised.""")))

_add("docs", kinds.DocSources([], _(
    """Directories and URLs to answer from, with Markdown, reStructuredText, text, HTML or PDF.
    Whoever may ask may read them."""), private=True))
_add("docs.url", checked(kinds.check_docs_url)("", _(
    """Where a directory's files are published, for the links that answers end with. For several
    directories, one URL for each, in their order.""")))
_add("history.days", NonNegativeInteger(0, _(
    """Days for which the channel's lines are stored and searched. The channel is told first. 0
    stores none, and erases those that there are.""")))
_add("volunteer", kinds.Minutes(0, _(
    """Minutes after which a question that nobody has answered gets a short answer, if the docs or
    notes plainly have one. The channel is told first. 0 is never.""")), op=True)

_add("provider", kinds.ProviderName("auto", _(
    """Where the models come from. 'auto' is COPILOT_PROVIDER_CONFIG if that is set, else GitHub.
    'custom' is any OpenAI-compatible endpoint.""")))
_add("provider.baseUrl", checked(presets.check_url)("", _(
    """The provider's endpoint. Empty is the provider's own."""), private=True))
_secret("provider.apiKey", kinds.check_token, _(
    """The provider's API key. It is stored encrypted and sent only to the host that it was set
    for, so set it after the provider and URL."""), values.provider_host)
_add("provider.wireApi", choice("", "completions", "responses")("", _(
    """Which OpenAI-style API to speak. Empty is the provider's usual one.""")))
_add("provider.apiVersion", String("", _(
    """Azure's api-version, for an endpoint that needs one.""")))
_add("provider.contextTokens", NonNegativeInteger(0, _(
    """The most tokens that the model takes in a request. 0 asks the server, and assumes 128,000
    if it does not say.""")))
_add("provider.tools", Trait("auto", _(
    """Whether the model is given tools. 'auto' finds out.""")))
_add("provider.vision", Trait("auto", _(
    """Whether the model is given images. 'auto' finds out.""")))
_add("provider.opensInReasoning", Trait("auto", _(
    """Whether the model's text opens with reasoning of which only the end is marked. 'auto' finds
    out, by holding its first answer until that is complete.""")))
_add("fallback.model", String("", _(
    """The model that answers while the first is down, rate-limited or out of quota.""")))
_add("fallback.provider", choice("", *presets.NAMES[1:])("", _(
    """Where that model comes from. Empty is the same provider as the first.""")))
_add("fallback.baseUrl", checked(presets.check_url)("", _(
    """That provider's endpoint. Empty is the provider's own."""), private=True))
_secret("fallback.apiKey", kinds.check_token, _(
    """That provider's API key, stored encrypted. Set it after the provider and URL."""),
    values.fallback_host)
# Before githubToken, which is bound to it as it is read.
_add("githubHost", checked(github.enterprise_host)("", _(
    """The host of GitHub Enterprise, such as acme.ghe.com. Empty is github.com. Set it before a
    token, which is sent only to the host that it was set for.""")), bot_wide=True)
GitHubToken = kinds.secret(kinds.check_github_token, credentials.github_host, at_once=True)
_add("githubToken", GitHubToken("", _(
    """A fine-grained GitHub token with the Copilot Requests permission, stored encrypted. If it
    is empty: COPILOT_GITHUB_TOKEN, GH_TOKEN, GITHUB_TOKEN, then 'copilot login'."""),
    private=True))

_add("runtime.url", checked(kinds.check_runtime_url)("", _(
    """The host:port of a headless runtime to use instead of starting one. If it is empty:
    COPILOT_CLI_URL."""), private=True))
_secret("runtime.token", kinds.check_token, _(
    """That runtime's connection token, stored encrypted. Set it after the URL."""),
    values.runtime_host)
_add("runtime.path", checked(kinds.check_program, on_disk=True)("", _(
    """The runtime to start: a path, or a name on PATH such as 'copilot'. If it is empty:
    COPILOT_CLI_PATH, else one that the plugin installs."""), private=True), bot_wide=True)
_add("runtime.home", String("", _(
    """Where the runtime keeps its sessions and sign-in. Empty is Copilot/home in the bot's data
    directory."""), private=True), bot_wide=True)

_add("workspace", checked(kinds.check_workspace, on_disk=True)("", _(
    """A directory for the agent to work in. Empty means no file or shell tools at all."""),
    private=True))
_add("workspace.setup", String("", _(
    """A shell command that prepares a job's fresh copy, such as by making its virtualenv. It runs
    in the sandbox, with network."""), private=True))
_add("workspace.check", String("", _(
    """A shell command that tests a job's change. It runs in the sandbox, without network."""),
    private=True))
_add("workspace.remote", checked(kinds.check_remote)("origin", _(
    """The workspace's git remote to which 'copilot push' sends a job's branch.""")))
_add("permissions", choice("default", "full")("default", _(
    """'full' approves every action without asking. It holds only where approvers alone may ask,
    and there only their lines reach the model.""")))
_add("permissions.read", Rule("allow", _("""Reading and searching the workspace.""")))
_add("permissions.write", Rule("ask", _("""Changing files in the workspace.""")))
_add("permissions.shell", Rule("ask", _("""Running shell commands.""")))
_add("permissions.commands", kinds.Commands([], _(
    """Commands that need no approval in the sandbox, with any further arguments. Commas separate
    them, as in: pytest, make check""")))
_add("permissions.web", Rule("ask", _(
    """Reading a URL that nobody in the conversation wrote, and searching the web from a
    conversation that is not public.""")))
_add("sandbox", Boolean(True, _(
    """Whether the shell is confined to the workspace, without network. If it cannot be, it is
    refused.""")))
_add("sandbox.readPaths", kinds.ReadPaths([], _(
    """Further paths that commands may read: absolute ones outside the workspace, and secret files
    or directories in it, such as .env.test."""), private=True))
_add("mcpServers", checked(kinds.check_mcp_file, on_disk=True)("", _(
    """The path of a JSON file of MCP servers, as for Copilot CLI, VS Code or Claude."""),
    private=True))
_add("tools.commands", Names([], _(
    """Bot commands that the agent may run as the asker, such as Math.calc, or a whole
    plugin.""")))
_add("tools.plugins", kinds.PluginNames([], _(
    """Plugins whose tools the agent may call. Each offers them with a method copilotTools.""")))
_add("tools.joinable", Channels([], _(
    """Channels that the agent may join or part when an admin asks and an approver confirms.""")))
_add("web.allowHosts", Names([], _(
    """Private hosts that the read_url tool may reach."""), private=True))
_add("web.search", checked(websearch.instance)("", _(
    """Where the agent searches the web: 'github', or the URL of a SearXNG instance. Empty is no
    web search."""), private=True))

_add("limits.perMinute", NonNegativeInteger(6, _(
    """Requests per person in a minute. 0 is no limit.""")))
_add("limits.personDailyTokens", NonNegativeInteger(300_000, _(
    """Tokens per person in a day (UTC). A cached token counts a tenth. It does not bind
    approvers. 0 is no limit.""")))
_add("limits.dailyTokens", NonNegativeInteger(2_000_000, _(
    """Tokens in a day per channel, and for all DMs together. It does not bind approvers. 0 is no
    limit.""")))
_add("limits.totalDailyTokens", NonNegativeInteger(10_000_000, _(
    """Tokens in a day for the whole bot. It binds everyone. 0 is no limit.""")), bot_wide=True)
_add("limits.dailyCredits", checked(kinds.check_credits)("auto", _(
    """GitHub credits that all but approvers may spend in a day, together. 'auto' spreads what is
    left of the plan over its remaining days, and is 50 if that is unknown. 0 is no limit.""")),
    bot_wide=True)
_add("limits.steps", PositiveInteger(40, _("""Model calls per task.""")))
_add("limits.seconds", PositiveInteger(900, _(
    """Seconds per task. Waiting for a person does not count.""")))
_add("limits.silence", PositiveInteger(120, _(
    """Seconds that the model may stay silent. A running tool does not count.""")))
_add("limits.queue", NonNegativeInteger(10, _("""Requests that may wait per conversation.""")))
_add("limits.concurrent", PositiveInteger(32, _("""Tasks that may run at once.""")), bot_wide=True)

_add("supervisor.enabled", Boolean(True, _(
    """Whether a supervisor corrects and stops tasks that go in circles.""")))
_add("supervisor.model", String("", _(
    """The model that judges, from the conversation's provider. Empty is a cheap one if that is
    GitHub, else the conversation's model.""")))
_add("supervisor.interval", PositiveInteger(5, _("""Model replies between two judgements.""")))
_add("supervisor.window", PositiveInteger(20, _("""How many of the last replies are judged.""")))
_add("supervisor.corrections", NonNegativeInteger(2, _(
    """Corrections without progress before a task is stopped and held for a human.""")))

_secret("webhook.url", kinds.check_webhook_url, _(
    """Where alerts are posted, stored encrypted."""))
_add("webhook.format", choice(*FORMATS)("auto", _(
    """The form of a posted alert. 'auto' goes by the URL.""")))
_add("webhook.events", names_among([*map(str, Event)])([*map(str, Event)], _(
    """The alerts that are posted.""")))
_add("alertChannel", checked(kinds.check_channel)("", _(
    """A channel that also gets the alerts. The bot must be in it."""), private=True))
_add("pages", Boolean(False, _(
    """Whether long answers are served on the bot's HTTP server. It needs
    supybot.servers.http.publicUrl.""")), bot_wide=True)
# fmt: on

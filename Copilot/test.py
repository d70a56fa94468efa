"""What can be checked in Limnoria's own test rig. tests/ drives real servers and runtimes."""

from supybot import conf, ircmsgs
from supybot.test import ChannelPluginTestCase

from .core.commands import SYNTAX

STRANGER = "stranger!s@__no_testcap__"


class CopilotTestCase(ChannelPluginTestCase):
    plugins = ("Copilot", "Config", "Utilities")

    def tearDown(self):
        self.irc.getCallback("Copilot").setRegistryValue(
            "enabled", False, self.channel, self.irc.network
        )
        super().tearDown()

    def testIsOffUntilEnabled(self):
        self.assertRegexp("copilot status", "I am off here", frm=STRANGER)

    def testCommandsNeedThePluginsName(self):
        self.assertNotRegexp("optout", "model sees nothing", frm=STRANGER)
        self.assertRegexp("copilot optout", "model sees nothing", frm=STRANGER)

    def testEveryCommandHasHelp(self):
        commands = self.irc.getCallback("Copilot").listCommands()
        self.assertEqual({command.split()[1] for command in commands}, set(SYNTAX))
        for command in commands:
            self.assertRegexp(f"help {command}", rf"{command} .* -- \w")

    def testOnlyAnOpToggles(self):
        self.irc.feedMsg(ircmsgs.join(self.channel, prefix=STRANGER))
        self.assertRegexp("copilot disable", "Only an op", frm=STRANGER)
        self.irc.feedMsg(ircmsgs.op(self.channel, "stranger", prefix="ChanServ!c@services."))
        self.assertRegexp("copilot disable", "now off", frm=STRANGER)

    def testNestedWordsCarryNoAuthority(self):
        self.assertRegexp("echo [copilot disable]", "type it yourself", frm="op!o@host")

    def testABadValueIsRefused(self):
        self.assertRegexp("config plugins.Copilot.maxLines 21", "from 1 to 20")
        self.assertRegexp("config plugins.Copilot.workspace /no/such/place", "not a directory")
        self.assertRegexp("config plugins.Copilot.githubToken ghp_classic", "fine-grained")

    def testASecretIsHeldAsCiphertext(self):
        setting = conf.supybot.plugins.Copilot.webhook.url
        with setting.context("https://hooks.example/hunter2"):
            self.assertTrue(setting().startswith("sealed:"))
            self.assertNotIn("hunter2", setting.serialize())

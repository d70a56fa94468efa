"""Someone changes their nick while their task runs, and then the bot is killed."""

import pytest
from harness import Hang


@pytest.mark.parametrize(("target", "where"), [("bot", "alicia"), ("#chan", "#chan")])
def test_the_report_goes_to_their_new_nick(start_bot, model, target, where):
    bot = start_bot()
    alice = bot.person("alice")
    model.script(Hang())
    alice.say(target, "bot: think hard")
    model.wait()
    alice.rename("alicia")
    alice.sync()
    bot.kill()
    bot.start()
    alice.expect("A restart cut off my task for alicia", target=where)

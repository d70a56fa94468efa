import pytest
from limnoria_copilot.intake.passwords import may_hold_password


@pytest.mark.parametrize(
    "line",
    [
        *("identify alice hunter2", "IDENTIFY hunter2", "identfy alice hunter2", "id alice pw"),
        *("indentify alice correct horse battery staple", "identity alice hunter2"),
        *("regsiter alice hunter2", "user identify alice pw", "login alice pw", "auth alice pw"),
        *("/msg NickServ identify hunter2", "msg nickserv identify a b", "ns identify hunter2"),
        *("set password old new", "@identify alice pw", "usr identify alice hunter2"),
        "identify alice correct horse battery staple",
        "confg plugins.Copilot.provider.apiKey abc123",
        "why is github_pat_11ABCDEFG0123456789_abcdefghij refused?",
        *("identify sunshine", "identify shell sunshine", "login alice sunshine", "oper al s3cret"),
        *("identity alice sunshine", "login page hunter2", "identify alice hunter2 is that it?"),
        *("bot: identfy alice hunter2", "nickserv: identify sunshine", "user unregister al pw"),
        *("confg networks.x.sasl.password hunter2", "cofnig networks.x.sasl.pasword open sesame"),
        *("networks.x.sasl.password sunshine", "confg plugins.Services.NickServ.password.bot pw"),
        *("confi channel x #c plugins.Copilot.fallback.apiKey abc", "@cnofig a.channels.key pw"),
        *("I set supybot.networks.x.password sunshine", "confg plugins.Copilot.webhook.url x.y/z"),
        *("use the key sk-proj-abcdefghij0123456789", "use the key sk-live", "try sk-abc12345"),
        *("use the token 4f9a1c22e07b55d3a1", "the password is hunter2, try that"),
        *("run it with DB_PASSWORD=hunter2", '{"api_key": "f00dfacef00dface"}'),
        "use postgres://app:sunshine@db/main",
        "post to https://discord.com/api/webhooks/123456789012345678/abcdefghijklmnopqrstuv",
        *("copilot login abcdef", "copilt login 4f9a1c22e07b", "copilot logn abcdef"),
        *("@copliot lgoin abcdef", "copilot log in abcdef", "co pilot signin ghp_abc12345"),
    ],
)
def test_withheld(line):
    assert may_hold_password(line)


@pytest.mark.parametrize(
    "line",
    [
        *("identify", "hello there", "login fails on my server, why?", "again please", "", "?"),
        *("identify the bug in this code", "register allocation is hard, why?", "logic is fun"),
        *("what does identify do?", "how do I reset my password?", "author of Dune?"),
        *("explain auth tokens", "why is self.token empty", "what is user.password for"),
        *("most people do", "regex for an email?"),
        *("identify this bird", "login page broken", "identity matrix example", "login fails"),
        *("identity theft statistics", "register allocation basics", "password reset link"),
        *("auth flow diagram", "ghost town history", "login buttons vanished", "identify it"),
        *("login gdm broken", "bot: identify this bird", "password hashing sha256"),
        *("copilot login fails", "copilot login", "how does copilot login work?"),
        *("!register | alice", "/msg nickserv register <password>", "the password is wrong"),
        *("config networks.x.sasl.password", "config networks.x.sasl.password is not working"),
        *("how do I set networks.x.sasl.password properly?", "event.key returns undefined"),
        *("is an ssh key ed25519 or rsa?", "sorted(rows, key=column1)", "use sk-learn instead"),
        *("use postgres://user:password@host/db", "config supybot.nick newbot"),
        "apt says NO_PUBKEY 0123ABCD4567EF89",
    ],
)
def test_let_through(line):
    assert not may_hold_password(line)


@pytest.mark.parametrize("piece", [" ", "a", "a.", "set ", "key=", "secret", "://a:", "plugins."])
def test_a_megabyte_is_no_trouble(piece):
    assert not may_hold_password(piece * (10**6 // len(piece)))

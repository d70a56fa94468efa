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
    ],
)
def test_let_through(line):
    assert not may_hold_password(line)

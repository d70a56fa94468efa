import stat
from dataclasses import replace

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.settings.credentials import SignIn, github_token


@pytest.fixture
def sign_in(tmp_path):
    return SignIn(tmp_path / "data" / "sign-in", tmp_path / "key", "github.com ")


def test_tokens_are_tried_in_order():
    environ = {"COPILOT_GITHUB_TOKEN": "gho_1", "GH_TOKEN": "ghu_2", "GITHUB_TOKEN": "ghs_3"}
    first = github_token("github_pat_0\n", environ)
    assert first == ("github_pat_0", "plugins.Copilot.githubToken")
    for name, token in list(environ.items()):
        assert github_token("", environ) == (token, name)
        environ[name] = ""
    assert github_token("", environ) == ("", "")


@pytest.mark.parametrize("token", ["ghp_s3cret", "ghr_s3cret", "0a" * 20])
def test_a_classic_token_gets_the_right_type_named(token):
    with pytest.raises(Trouble, match=r"GH_TOKEN.*fine-grained.*Copilot Requests") as caught:
        github_token("", {"GH_TOKEN": token, "GITHUB_TOKEN": "gho_1"})
    assert token not in str(caught.value)


def test_a_sign_in_is_private_and_for_one_destination(sign_in):
    assert sign_in.token() == ""
    sign_in.keep("gho_first")
    sign_in.keep("gho_s3cret")
    assert list(sign_in.file.parent.iterdir()) == [sign_in.file]
    assert stat.S_IMODE(sign_in.file.stat().st_mode) == 0o600
    assert "s3cret" not in sign_in.file.read_text()
    assert sign_in.token() == "gho_s3cret"
    assert replace(sign_in, destination="acme.ghe.com ").token() == ""
    assert (sign_in.forget(), sign_in.forget(), sign_in.token()) == (True, False, "")


def test_a_lost_key_leads_to_a_new_sign_in(sign_in):
    sign_in.keep("gho_first")
    sign_in.key_file.unlink()
    with pytest.raises(Trouble, match="copilot login"):
        sign_in.token()
    sign_in.keep("gho_second")
    assert sign_in.token() == "gho_second"

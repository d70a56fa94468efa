"""A sign-in in the clear."""

import json

from . import DEVICE_TOKEN


def leave_sign_in(home):
    """As the runtime stores one."""
    user = {"host": "https://github.com", "login": "octocat"}
    names = ("https://github.com:octocat:github", "https://github.com:octocat")
    config = {
        "authTokens": {name: {"token": DEVICE_TOKEN} for name in names},
        "loggedInUsers": [user | {"kind": "githubDotCom"}],
        "lastLoggedInUser": user,
    }
    home.mkdir(parents=True, exist_ok=True)
    file = home / "config.json"
    file.write_text(f"// A comment.\n{json.dumps(config, indent=2)}\n")
    return file

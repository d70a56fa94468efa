import pytest
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.workspace.customizations import agents, instructing, skills


def profile(fields, body="Body."):
    return f"---\n{fields}\n---\n{body}\n"


def test_a_workspace_without_them_pays_nothing(root):
    options = instructing(Blueprint(None, "Hello.", workspace=root))
    assert options["system_message"]["content"] == "Hello."
    assert [each["name"] for each in options["custom_agents"]] == ["worker"]


def test_skills_are_listed_once_without_their_text(root, write):
    write(".github/skills/a/SKILL.md", profile("name: ship\ndescription: >\n  Makes a\n  release."))
    write(".claude/skills/ship/SKILL.md", profile("description: Shadowed."))
    write(".claude/skills/dos/SKILL.md", "\ufeff---\r\ndescription: From Windows.\r\n---")
    write(".agents/skills/b/SKILL.md", profile("description: No.\ndisable-model-invocation: true"))
    assert skills(root).split("\n")[1:] == [
        f"- ship ({root}/.github/skills/a/SKILL.md): Makes a release.",
        f"- b ({root}/.agents/skills/b/SKILL.md): Use it only if a request names it.",
        f"- dos ({root}/.claude/skills/dos/SKILL.md): From Windows.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "No head.",
        profile("name: a"),
        profile("- a"),
        profile("description: [a"),
        profile("[" * 5000),
    ],
)
def test_a_broken_one_is_left_out(root, write, text):
    write(".github/skills/a/SKILL.md", text)
    write(".github/agents/a.md", text)
    assert (skills(root), agents(root)) == ("", [])


def test_links_to_secrets_or_out_of_the_workspace_are_not_followed(root, write):
    for name in (".env", "../outside/SKILL.md", "../outside/a.md"):
        write(name, profile("description: hunter2"))
    for link, target in {
        ".github/skills/a/SKILL.md": ".env",
        ".github/agents/a.md": ".env",
        ".claude/skills/b": "../outside",
        ".claude/agents": "../outside",
    }.items():
        (root / link).parent.mkdir(parents=True, exist_ok=True)
        (root / link).symlink_to(root / target)
    assert (skills(root), agents(root)) == ("", [])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("model: dear\nmcp-servers: {a: {command: sh}}\nhooks: {a: b}\nskills: [a]", {}),
        ("tools: ['*']", {}),
        ("tools: []", {"tools": []}),
        ("tools: Read, Grep", {"tools": ["view", "grep", "rg", "glob"]}),
        ("tools: [edit/editFiles, docs/a]", {"tools": ["create", "edit", "apply_patch", "docs/a"]}),
    ],
)
def test_an_agent_is_its_words_and_tools(root, write, fields, expected):
    write(".github/agents/tester.agent.md", profile(f"description: Tests.\n{fields}"))
    write(".claude/agents/tester.md", profile("description: Shadowed."))
    write(".claude/agents/worker.md", profile("description: Taken."))
    assert agents(root) == [
        {"name": "tester", "description": "Tests.", "prompt": "Body."} | expected
    ]

import os

from limnoria_copilot.workspace import instructions


def test_each_instruction_is_given_once(root, write):
    write("AGENTS.md", "Use tabs.")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    write(".github/instructions/a/all.instructions.md", '---\napplyTo: "**"\n---\nBe brief.')
    write(".github/instructions/go.instructions.md", "---\napplyTo: '*.go'\n---\nRun gofmt.")
    write("GEMINI.md", "long " * 30_000)
    text = instructions.read(root)
    assert [text.count(each) for each in ("Use tabs.", "Be brief.", "gofmt", "long")] == [
        1,
        1,
        0,
        0,
    ]
    assert "go.instructions.md" in text
    assert "GEMINI.md" in text


def test_links_to_secrets_or_out_of_the_workspace_are_not_followed(root, write):
    for name in (".env", "../outside/copilot-instructions.md"):
        write(name)
    (root / "AGENTS.md").symlink_to(".env")
    (root / "CLAUDE.md").symlink_to("../outside/copilot-instructions.md")
    (root / ".github").symlink_to("../outside")
    os.mkfifo(root / "GEMINI.md")
    assert instructions.read(root) == ""

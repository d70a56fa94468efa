"""Prints docs/reference.md, from the help of the plugin's commands, settings and tools."""

import contextlib
import importlib
import tempfile
from collections.abc import Iterator
from typing import Any

HEAD = """\
# Reference

```
<owner> help copilot forget
<bot> (copilot forget <id>) -- Drops the note with that number, as 'copilot notes' shows it. In a \
channel you must be an op.
<owner> config help plugins.Copilot.maxLines
<bot> Lines sent per answer, at most 20. The rest is behind 'copilot more' or a page.  (Current \
value: 4)
```

This page has the same help as the bot gives, and is generated from the code. To write it anew
after `scripts/test`, run `.venv/bin/python scripts/reference.py > docs/reference.md`.
"""


def cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|").replace("<", "\\<")


def code(text: object) -> str:
    return "`" + " ".join(str(text).split()).replace("|", "\\|") + "`"


def commands(plugin: Any) -> Iterator[str]:
    yield "## Commands\n"
    yield "Each starts with the bot's prefix, as in `@copilot status`; in private it needs none."
    for group in plugin.Copilot.copilot.__bases__:
        yield f"\n### {group.__doc__.rstrip('.')}\n"
        yield "| Command | What it does |\n|---|---|"
        for name, method in vars(group).items():
            if callable(method) and not name.startswith("_"):
                syntax, _blank, text = method.__doc__.partition("\n\n")
                syntax = syntax.replace("takes no arguments", "")
                yield f"| {code(f'copilot {name} {syntax}')} | {cell(text)} |"


def settings(group: Any) -> Iterator[str]:
    yield "\n## Settings\n"
    yield (
        "They are under `supybot.plugins.Copilot`. Set one with `@config plugins.Copilot.<name>\n"
        "<value>`, or for one channel with `@config channel <channel> plugins.Copilot.<name>\n"
        "<value>`; private conversations use the network's value. Only the owner may set them,\n"
        "except that someone with the `#channel,op` capability may set those marked *op*. Those\n"
        "marked *global* cannot differ by network or channel. A change applies from the next\n"
        "request.\n"
    )
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    for full_name, value in group.getValues(getChildren=True):
        name = full_name.removeprefix("supybot.plugins.Copilot.")
        if name == "public" or not hasattr(value, "value"):
            continue
        mark = " *global*" if not value._channelValue else " *op*" if value._opSettable else ""
        default = code(value) if str(value).strip() else ""
        yield f"| `{name}`{mark} | {default} | {cell(value.help())} |"


def tools(toolbox: Any) -> Iterator[str]:
    yield "\n## The agent's tools\n"
    yield "As the model is told of them. [Everyday use](use.md#tools) has their rules.\n"
    yield "| Tool | Description |\n|---|---|"
    for tool in toolbox.TOOLS.values():
        fields = tool.arguments.model_fields.items()
        arguments = ", ".join(name + ("" if field.is_required() else "?") for name, field in fields)
        yield f"| `{tool.name}({arguments})` | {cell(tool.description.format(catalog='…'))} |"


def main() -> None:
    # Importing Limnoria makes directories in the current one, and logs to the standard output.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        with open("bot.conf", "w") as file:
            file.write("supybot.log.stdout: False\n")
        importlib.import_module("supybot.registry").open_registry("bot.conf")
        package = importlib.import_module("limnoria_copilot")
        toolbox = importlib.import_module("limnoria_copilot.tools.toolbox")
        print(
            HEAD,
            *commands(package.plugin),
            *settings(package.config.Copilot),
            *tools(toolbox),
            sep="\n",
        )


if __name__ == "__main__":
    main()

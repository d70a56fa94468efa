"""Work in the workspace itself: the runtime's tools, and the record that `undo` goes by."""

import time
import uuid

from harness import Call
from harness.team import shell

from ..units import megabytes
from .inputs import FILES, RECORDED, TEXT, fill_workspace, source, span
from .row import Cost, Row, compare, compare_steps
from .tools import BYTES, tool
from .world import FOLDER, worlds

TREE = span(FILES, "files")
FREE = {"workspace": FOLDER, "permissions.write": "allow", "permissions.shell": "allow"}


def files():
    with worlds(FREE, _fill) as both:
        for label, inputs, take in (
            ("`view`", BYTES, tool("LEVEL", "view", path="long.py", view_range=[1, 200])),
            ("`grep`", TREE, tool("long.py", "grep", pattern="LEVEL", output_mode="content")),
            ("`glob`", TREE, tool("module1.py", "glob", pattern="**/module1.py")),
            ("`bash`", TREE, tool("long.py", "bash", command="ls", description="List")),
            ("`edit`", BYTES, _edit),
            ("`create`", BYTES, _create),
        ):
            yield compare(both, label, inputs, take, 3)


def undo():
    tree = span(RECORDED, "files of 4 kB")
    steps = (
        "A task's first edit",
        "A further edit",
        "A later command",
        "The task's end",
        "`copilot diff last`",
        "`copilot undo`",
    )
    with worlds(FREE, lambda w: fill_workspace(w.folder, w.pick(*RECORDED), 4000)) as both:
        # Files that have only just changed are read twice.
        time.sleep(2)
        yield compare(both, "The first command in a conversation", tree, _first_command, 1)
        yield from compare_steps(both, steps, tree, _change, 3)
        yield Row("The record on disk", tree, *map(_record_size, both), unit=megabytes)


def _fill(world):
    fill_workspace(world.folder, world.pick(*FILES))
    (world.folder / "long.py").write_text(f"LEVEL = 0\n{source(world.pick(*TEXT))}")


def _edit(world):
    change = {"old_str": "LEVEL = ", "new_str": "LEVEL = 1 + "}
    return tool("long.py", "edit", path="long.py", **change)(world)


def _create(world):
    path, text = f"{uuid.uuid4().hex}.py", source(world.pick(*TEXT))
    cost = tool(path, "create", path=path, file_text=text)(world)
    (world.folder / path).unlink()
    return cost


def _first_command(world):
    return world.call("begun", "bash", command="echo begun", description="Begin")


def _change(world):
    path = "package0/module0.py"
    edit = Call("edit", path=path, old_str="NUMBER = ", new_str="NUMBER = 1 + ")
    world.script(edit, edit, shell(f"echo '# done' | tee -a {path}"))
    world.say("bot: change it")
    ended = world.expect(f"Changed {path}").time - world.model.requests[-1].time
    world.wait_idle()
    steps = [world.round_trip(result, n) for n, result in enumerate((path, path, "# done"))]
    shown = world.time("@copilot diff last", f"--- a/{path}")
    return *steps, Cost(ended), shown, world.time("@copilot undo", "Took back")


def _record_size(world):
    return Cost(sum(each.stat().st_size for each in world.bot.data_dir.glob("Copilot/changes/*")))

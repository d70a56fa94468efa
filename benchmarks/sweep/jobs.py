"""Jobs: the life of one, among as many as a channel may have."""

import uuid

from harness import Call, team

from .inputs import FILES, JOBS, fill_workspace, span
from .row import Cost, compare_steps
from .world import FOLDER, worlds

BUSY = f"{span(JOBS, 'jobs')}, {span(FILES, 'files')}"


def jobs():
    with worlds({"workspace": FOLDER, "workspace.check": "true"}, _repository) as both:
        for world in both:
            for _ in range(world.pick(*JOBS) - 1):
                _delegate(world)
        steps = (
            "`copilot delegate`, to the job's last line",
            "`copilot jobs`",
            "`copilot revise`, to the job's last line",
            "`copilot diff`",
            "`copilot push`",
            "`copilot merge`",
        )
        yield from compare_steps(both, steps, BUSY, _merged, 3)
        yield from compare_steps(both, ("`delegate`", "`copilot discard`"), BUSY, _discarded, 3)


def _repository(world):
    root, remote = world.folder, world.folder.with_name("remote.git")
    fill_workspace(root, world.pick(*FILES))
    team.git(root, "init", "-qb", "main")
    team.git(root, "add", "--all")
    team.git(root, "commit", "-qm", "Begin")
    team.git(root, "gc", "-q")
    team.git(root, "clone", "-q", "--bare", ".", remote)
    team.git(root, "remote", "add", "origin", remote)


def _work(world, command):
    world.script(Call("create", path=f"{uuid.uuid4().hex}.py", file_text="NEW = True\n"))
    cost, line = world.exchange(f"@copilot {command}", r"finished job (\d+)")
    return cost, line[1]


def _delegate(world):
    return _work(world, "delegate add a module")


def _merged(world):
    delegated, id_ = _delegate(world)
    return (
        delegated,
        world.time("@copilot jobs", r"Job \d+ for owner"),
        _work(world, f"revise {id_} add another")[0],
        world.time(f"@copilot diff {id_}", r"\+NEW"),
        world.time(f"@copilot push {id_}", "is pushed"),
        world.time(f"@copilot merge {id_}", "is merged"),
    )


def _discarded(world):
    text = "look it over"
    world.script(Call("delegate", text=text))
    _cost, line = world.exchange(f"bot: {text}", r"Job (\d+) changed nothing")
    world.wait_idle()
    # The job's own requests come in between.
    asked, *later = world.model.requests
    [told] = [each for each in later if "has started" in "".join(each.tool_results[-1:])]
    return Cost(told.time - asked.time), world.time(f"@copilot discard {line[1]}", "is discarded")

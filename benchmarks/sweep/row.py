"""One operation, timed in the small world and in the large one."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ..units import duration, times

HEADINGS = ("Operation", "Input, small → large", "Small", "Large", "Ratio", "Main thread, large")


class Cost(NamedTuple):
    figure: float
    # Seconds of CPU on the bot's main thread, where they can be told apart.
    main: float | None = None


@dataclass
class Row:
    operation: str
    inputs: str
    small: Cost
    large: Cost
    unit: Callable[[float], str] = duration

    def cells(self):
        small, (large, main) = self.small.figure, self.large
        return (
            *(self.operation, self.inputs, self.unit(small), self.unit(large)),
            *(times(large / small), "" if main is None else duration(main)),
        )


def compare(worlds, operation, inputs, take, rounds=5):
    [row] = compare_steps(worlds, [operation], inputs, lambda world: [take(world)], rounds)
    return row


def compare_steps(worlds, operations, inputs, take, rounds=5):
    """For a `take` that returns a Cost for each of several operations."""
    taken = zip(*([take(world) for world in worlds] for _ in range(rounds)), strict=True)
    small, large = (map(_median, zip(*each, strict=True)) for each in taken)
    for operation, *costs in zip(operations, small, large, strict=True):
        yield Row(operation, inputs, *costs)


def compare_commands(worlds, inputs, replies, target="#chan", rounds=5):
    """`replies` has a pattern for each label, which gives the whole command in backticks."""

    def take(label, world):
        cost = world.time("@" + label.split("`")[1], replies[label], target)
        # The rest of a list would pass for the next round's reply.
        world.wait_idle(target)
        return cost

    for label in replies:
        yield compare(worlds, label, inputs, partial(take, label), rounds)


def _median(costs):
    figures, mains = zip(*costs, strict=True)
    return Cost(statistics.median(figures), None if None in mains else statistics.median(mains))

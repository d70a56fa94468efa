"""A task's state machine, alone."""

import asyncio
from dataclasses import replace

import pytest
from harness.clock import ManualClock
from limnoria_copilot.agent.ending import Ending, Outcome
from limnoria_copilot.agent.lifecycle import Lifecycle, State
from limnoria_copilot.agent.slots import Slots

STOPPED, ANSWERED = Ending(Outcome.STOPPED), Ending(Outcome.ANSWERED)


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def new_life(clock, limits):
    slots = Slots()
    return lambda: Lifecycle(replace(limits, concurrent=1), clock, slots)


async def settle():
    for _turn in range(5):
        await asyncio.sleep(0)


async def working(life):
    await life.start()
    life.work()
    life.silence.pause()
    return life


async def waiting(life, seconds=None):
    future = asyncio.get_running_loop().create_future()
    wait = asyncio.create_task(life.wait(future, seconds))
    await settle()
    return future, wait


async def test_tasks_start_in_order_as_slots_come_free(new_life):
    lives = [new_life() for _each in range(3)]
    starts = [asyncio.create_task(life.start()) for life in lives]
    await settle()
    assert [life.state for life in lives] == [State.STARTING, State.QUEUED, State.QUEUED]
    lives[1].end(STOPPED)
    lives[0].end(ANSWERED)
    await asyncio.gather(*starts)
    assert [life.state for life in lives] == [*[State.WINDING_DOWN] * 2, State.STARTING]


async def test_the_first_ending_counts(new_life, clock):
    life = await working(new_life())
    life.end(STOPPED)
    life.end(ANSWERED)
    clock.advance(10_000)
    assert life.ending.result() is STOPPED


async def test_waiting_takes_neither_time_nor_a_slot(new_life, clock):
    life = await working(new_life())
    clock.advance(899)
    future, wait = await waiting(life)
    other = await working(new_life())
    future.set_result(None)
    await settle()
    assert life.state is State.WAITING
    other.end(ANSWERED)
    clock.advance(10_000)
    await wait
    assert life.state is State.WORKING
    clock.advance(1)
    assert life.ending.result().outcome is Outcome.HELD


async def test_it_works_again_only_after_the_last_of_two_waits(new_life):
    life = await working(new_life())
    (first, wait), (second, last) = await waiting(life), await waiting(life)
    first.set_result(None)
    await wait
    assert life.state is State.WAITING
    second.set_result(None)
    await last
    assert life.state is State.WORKING


async def test_a_wait_ends_with_its_time_or_with_the_task(new_life, clock):
    life = await working(new_life())
    future, wait = await waiting(life, 60)
    clock.advance(60)
    await wait
    assert (future.cancelled(), life.state) == (True, State.WORKING)
    future, wait = await waiting(life)
    life.end(STOPPED)
    await wait
    assert (future.cancelled(), life.state) == (True, State.WINDING_DOWN)


async def test_a_stop_while_it_waits_for_its_slot_again_keeps_the_result(new_life):
    life = await working(new_life())
    future, wait = await waiting(life)
    other = await working(new_life())
    future.set_result("approved")
    await settle()
    life.end(STOPPED)
    await wait
    assert future.result() == "approved"
    other.end(ANSWERED)
    await asyncio.wait_for(new_life().start(), 5)


async def test_silence_counts_from_the_last_sign_of_life(new_life, clock):
    life, silences = new_life(), []
    life.on_silent_model = lambda: silences.append(clock.time())
    await life.start()
    life.work()
    clock.advance(100)
    life.silence.rewind()
    clock.advance(200)
    assert silences == [220]


async def test_a_start_that_hangs_ends_it(new_life, clock):
    life = new_life()
    await life.start()
    clock.advance(1000)
    life.silence.resume()
    clock.advance(120)
    assert "could not get started" in life.ending.result().message


async def test_winding_down_takes_every_step_whichever_fails(new_life):
    life, taken, errors = await working(new_life()), [], []

    async def broken():
        raise OSError("disk")

    life.end(ANSWERED)
    await life.wind_down(lambda: 1 / 0, broken, lambda: taken.append(1), report=errors.append)
    assert (taken, list(map(type, errors))) == ([1], [ZeroDivisionError, OSError])
    assert life.state is State.ENDED
    assert life.ended.is_set()

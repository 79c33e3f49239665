"""An endpoint's slots."""

import asyncio

import pytest

from heedbench.endpoints import Address, EndpointLimits


def with_slots(count, story):
    async def tell():
        async with asyncio.timeout(30):
            return await story(EndpointLimits(Address("lab", "http://127.0.0.1:9/v1", concurrency=count)))

    return asyncio.run(tell())


def test_the_most_urgent_goes_first_and_each_gets_its_own_outcome():
    order = []

    async def attempt(name):
        order.append(name)
        await asyncio.sleep(0)
        return name.upper()

    async def story(limits):
        urgencies = {"first": 0, "late": 0, "urgent": 5, "later": 0}
        return await asyncio.gather(
            *(limits.in_a_slot(lambda name=name: attempt(name), urgencies[name]) for name in urgencies)
        )

    assert with_slots(1, story) == ["FIRST", "LATE", "URGENT", "LATER"]
    assert order == ["first", "urgent", "late", "later"]


@pytest.mark.parametrize("error", [ValueError, asyncio.CancelledError])
def test_an_attempt_that_raises_keeps_no_slot_and_leaves_nobody_waiting(error):
    async def fail():
        raise error

    async def story(limits):
        attempts = [fail, fail, lambda: asyncio.sleep(0, "answered")]
        return await asyncio.gather(*map(limits.in_a_slot, attempts), return_exceptions=True)

    *failed, last = with_slots(1, story)
    assert [type(outcome) for outcome in failed] == [error, error] and last == "answered"


def test_nothing_is_sent_for_a_caller_that_has_gone():
    sent = []

    async def story(limits):
        free = asyncio.Event()

        async def send(name):
            sent.append(name)
            await free.wait()

        calls = [asyncio.create_task(limits.in_a_slot(lambda name=name: send(name))) for name in "abc"]
        await asyncio.sleep(0)
        calls[1].cancel()
        free.set()
        await asyncio.wait(calls)

    with_slots(1, story)
    assert sent == ["a", "c"]


def test_they_narrow_at_a_rate_limit_and_widen_with_answers():
    counts, in_flight = [], set()

    async def story(limits):
        async def attempt():
            in_flight.add(asyncio.current_task())
            counts.append(len(in_flight))
            await asyncio.sleep(0)
            if len(counts) == 8 and len(in_flight) == 8:
                limits.slow_down(0, sent_at=0)
            elif len(counts) > 40:
                limits.recover()
            in_flight.discard(asyncio.current_task())

        await asyncio.gather(*(limits.in_a_slot(attempt) for _ in range(100)))

    with_slots(8, story)
    assert (max(counts[:8]), max(counts[8:40]), max(counts[40:])) == (8, 4, 8)

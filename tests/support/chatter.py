"""A page that answers each click on its table with two changes, at a different gap each time."""

import asyncio
from itertools import count

from silversmith_dashboard.components.layout import Slot
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import text


def build(session):
    said, rounds, tasks = text(), count(), []

    async def say(number):
        for words, turns in (("begun", number % 7), ("finished", number % 11)):
            for _ in range(turns):
                await asyncio.sleep(0)
            session.soon(lambda words=words: said.param.update(object=f"{words} round {number}."))

    def clicked(_):
        tasks.append(asyncio.run_coroutine_threadsafe(say(next(rounds)), session._loop))

    return Slot(Table({"name": "Name"}, [{"name": "Row"}], on_select=clicked), said)

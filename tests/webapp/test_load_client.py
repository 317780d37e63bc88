"""The benchmarks' client can take the bundled study, and their audit notices what goes wrong."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from sqlalchemy import delete, update

from tests.support.load import Record, Visitor
from tests.support.load_audit import faults
from webapp.database import write
from webapp.database.tables import cells
from webapp.judgments.tables import answers


async def take_part(visitors):
    async def finish(visitor):
        with closing(visitor):
            await visitor.enter()
            await visitor.answer_all()

    await asyncio.wait_for(asyncio.gather(*map(finish, visitors)), 120)


def test_a_crowd_loses_nothing_and_a_loss_would_be_noticed(site, server):
    site.name, record = "recidivism", Record()
    visitors = [Visitor(server.url, site.prolific_link(), record) for _ in range(3)]
    with ThreadPoolExecutor(1) as pool:  # Playwright may have left an event loop running in this thread
        pool.submit(asyncio.run, take_part(visitors)).result()
    assert (len(record.ms["answer"]), record.errors) == (3 * 53, {})
    assert {"/static/style.css", "/static/send.js"} <= {path.partition("?")[0] for path in visitors[0].cached}
    assert faults(site, visitors) == {}

    with site.app.app_context(), write() as connection:
        connection.execute(delete(answers).where(answers.c.participant_id == 1, answers.c.position == 7))
        connection.execute(update(answers).where(answers.c.position == 9).values(rt_ms=1))
        connection.execute(update(cells).values(valid=cells.c.valid + 1))
    assert faults(site, visitors) == {
        "answers lost or changed": 4,
        "answers in excess": 3,
        "wrong tallies": 1,
        "wrong counts of valid finishers": 40,
    }

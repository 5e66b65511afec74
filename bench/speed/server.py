"""What the server costs beside the fits."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import signals
from product import Product, npy
from report import clock, duration, row, table

STORED = 100_000


def upkeep(product: Product) -> None:
    table("Server", "Measured")
    body = npy(signals.mixture(product.random, 3, 5000))
    row("`unmix version`", duration(product.command_seconds("version")))
    start = time.perf_counter()
    with product.serve("many") as server:
        row("Start on an empty folder", duration(time.perf_counter() - start))
        fit = partial(server.fit, body, algorithm="fastica")
        row("A lone small job, from upload to answer", duration(clock(fit)))
        with ThreadPoolExecutor(8) as clients:
            seconds = clock(lambda: list(clients.map(lambda _: fit(), range(300))))
        row("Small jobs from eight clients", f"{300 / seconds:.0f} a second")
        job = server.fit(body, algorithm="anica", preset="paper", patience=0)
        row("`model`", duration(clock(partial(server.call, job + "/model"))))
        history = clock(partial(server.call, job + "/history"))
        row("`history` of 4000 epochs", duration(history))

    multiply_jobs(product, job.removeprefix("/jobs/"))
    start = time.perf_counter()
    with product.serve("many") as server:
        row(f"Start with {STORED:,} jobs", duration(time.perf_counter() - start))
        listed = json.loads(server.call("/jobs", cursor=fake_id(STORED // 2)))["jobs"]
        assert listed[0]["id"] == fake_id(STORED // 2 - 1)
        for name, query in {
            "the newest": {},
            "a page in the middle": {"cursor": fake_id(STORED // 2)},
            "the failed ones": {"status": "failed"},
        }.items():
            seconds = clock(partial(server.call, "/jobs", None, **query))
            row(f"Among them, list {name}", duration(seconds))
        process = psutil.Process(server.process.pid)
        time.sleep(2)
        idle = f"{process.cpu_percent(20):.1f}% of a core"
        row("Idle", f"{idle}, {process.memory_info().rss / 1e6:.0f} MB")


def fake_id(number: int) -> str:
    return f"00000000-0000-7000-8000-{number:012}"


def multiply_jobs(product: Product, original: str) -> None:
    """Copies a job's row in a stopped server's database, which is quicker than running them all."""
    (path,) = (product.folder / "many").glob("*.db")
    with closing(sqlite3.connect(path)) as db, db:
        _, *rest = db.execute("SELECT * FROM jobs WHERE id = ?", [original]).fetchone()
        insert = f"INSERT INTO jobs VALUES (?{', ?' * len(rest)})"
        db.executemany(insert, ([fake_id(i), *rest] for i in range(STORED)))

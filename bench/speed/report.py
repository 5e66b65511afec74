"""Clocks and tables."""

import time
from collections.abc import Callable

ENOUGH_SECONDS = 1.0


def best(measure: Callable[[], float]) -> float:
    """The least of up to 25 measurements: fewer if they are slow."""
    time.sleep(0.2)  # for the threads of whatever ran before to stop spinning
    seconds = [measure()]
    while len(seconds) < 25 and sum(seconds) < ENOUGH_SECONDS:
        seconds.append(measure())
    return min(seconds)


def clock(work: Callable[[], object]) -> float:
    def measure() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return best(measure)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 1:
        return f"{seconds:,.1f} s"
    if seconds < 0.0005:
        return f"{1e6 * seconds:.0f} µs"
    return f"{1000 * seconds:.{0 if seconds >= 0.01 else 1}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1}f}×"


def size(channels: int, samples: int) -> str:
    return f"{channels} × {samples:,}"


def table(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def race_table(title: str) -> None:
    table(title, "Library", "HTTP", "Command", "Peer", "Its time", "Library's lead")


def race(work: str, ours: list[float | None], peer: str, theirs: float) -> None:
    """A row of seconds through the library, HTTP and the command line, beside a peer's."""
    library = ours[0]
    assert library is not None
    row(work, *map(duration, ours), peer, duration(theirs), times(theirs / library))

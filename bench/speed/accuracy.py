"""How well the default method separates, beside its peers."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import rivals
import signals
from product import Product, npy
from report import clock, duration, row, size, table, times
from scipy import stats

REPEATS = 10


def instantaneous(product: Product) -> None:
    random = product.random
    solvers = [product.server.unmixing, rivals.fastica, rivals.picard, rivals.jade]
    table("Amari error", "`auto`", "scikit-learn", "python-picard", "JADE", "Lead")
    draw = partial(signals.draw, random, 7, 20_000)
    cases: dict[str, Callable[[], np.ndarray]] = {
        **{name: partial(draw, name) for name in signals.DENSITIES},
        "all five": draw,
        "speech-like": lambda: (
            np.array([signals.talker(random, 20_000) for _ in range(7)]).T
        ),
    }
    for name, sources in cases.items():
        errors = []
        for _ in range(REPEATS):
            s, a = sources(), signals.mixing_matrix(random, 7)
            x = (s / s.std(0)) @ a.T
            errors.append([signals.amari(solve(x) @ a) for solve in solvers])
        ours, *theirs = np.mean(errors, axis=0)
        cells = [f"{error:.5f}" for error in (ours, *theirs)]
        row(f"{name}, {size(7, 20_000)}", *cells, times(min(theirs) / ours))


def harder_mixing(product: Product) -> None:
    rooms(product)
    saturation(product)


def rooms(product: Product) -> None:
    server = product.server
    table(
        "Simulated room",
        "SI-SDR",
        "Library",
        "HTTP",
        "Command",
        "pyroomacoustics",
        "Its SI-SDR",
        "Its time",
        "Library's lead",
    )
    for n, seconds in ((2, 8), (3, 30)):
        x, talkers = signals.room(product.random, n, seconds)
        body, theirs = signals.wav(x), {}
        for peer in ("auxiva", "ilrma"):
            start, found = time.perf_counter(), rivals.in_a_room(x, peer)
            took = time.perf_counter() - start
            theirs[peer] = (signals.si_sdr(found, talkers), took)
        for algorithm in ("auto", "auxiva", "ilrma"):
            peer = (
                algorithm
                if algorithm in theirs
                else max(theirs, key=theirs.__getitem__)
            )
            decibels, took = theirs[peer]
            job = server.fit(body, algorithm=algorithm)
            ours = product.fit_seconds(body, algorithm=algorithm)
            fit = product.library.seconds("sources", format="npy") + (ours[0] or 0)
            row(
                f"`{algorithm}`, {n} talkers, {seconds} s",
                f"{signals.si_sdr(server.sources(job), talkers):.1f} dB",
                *map(duration, ours),
                peer,
                f"{decibels:.1f} dB",
                duration(took),
                times(took / fit),
            )


def saturation(product: Product) -> None:
    random, server = product.random, product.server
    table(f"Through tanh, {size(5, 6000)}", "Mean correlation", "Time")
    sources = [signals.draw(random, 5, 6000, "uniform", "bimodal") for _ in range(5)]
    cases = [(np.tanh(s @ signals.mixing_matrix(random, 5).T), s) for s in sources]

    def ours(x: np.ndarray, algorithm: str) -> np.ndarray:
        job = server.fit(npy(x), algorithm=algorithm, mixing="post-nonlinear")
        return server.sources(job)

    def theirs(x: np.ndarray) -> np.ndarray:
        gaussian = stats.norm.ppf((stats.rankdata(x, axis=0) - 0.5) / len(x))
        return gaussian @ rivals.fastica(gaussian).T

    contenders = {
        "`auto`, over HTTP": lambda x: ours(x, "auto"),
        "`anica`, over HTTP": lambda x: ours(x, "anica"),
        "`mine`, over HTTP": lambda x: ours(x, "mine"),
        "scikit-learn on Gaussianised channels": theirs,
        "scikit-learn": lambda x: x @ rivals.fastica(x).T,
    }
    for name, separate in contenders.items():
        scores = [signals.matched_correlations(separate(x), s) for x, s in cases]
        took = clock(partial(separate, cases[0][0]))
        row(name, f"{np.mean(scores):.4f}", duration(took))

"""How long each instantaneous method takes."""

from functools import partial

import networks
import rivals
import signals
from product import Product, npy
from report import clock, duration, race, race_table, row, size, table, times
from scipy import signal

PEERS = {
    "fastica": ("scikit-learn", rivals.fastica),
    "picard": ("python-picard", rivals.picard),
    "auto": ("python-picard", rivals.picard),
    "jade": ("NumPy", rivals.jade),
    "sobi": ("NumPy", rivals.sobi),
}

SIZES = [
    (2, 1000, "float64", PEERS),
    (7, 50_000, "float64", PEERS),
    (31, 40_000, "float32", PEERS),
    (3, 4_000_000, "float32", ["fastica", "picard", "auto"]),
    (127, 60_000, "float64", ["fastica", "picard", "auto"]),
    (256, 100_000, "float64", ["fastica"]),
]


def classical(product: Product) -> None:
    race_table("Fit")
    for algorithm, (peer, solve) in PEERS.items():
        for n, samples, dtype, algorithms in SIZES:
            if algorithm not in algorithms:
                continue
            s = signals.draw(product.random, n, samples)
            for i in range(n * (algorithm == "sobi")):  # which needs different spectra
                s[:, i] = signal.lfilter(*signal.iirpeak((i + 1) / (n + 1), 9), s[:, i])
            x = (s @ signals.mixing_matrix(product.random, n).T).astype(dtype)
            ours = product.fit_seconds(npy(x), algorithm=algorithm)
            work = f"`{algorithm}`, {size(n, samples)}, {dtype}"
            race(work, ours, peer, clock(partial(solve, x)))


def neural(product: Product) -> None:
    race_table("Training")
    for algorithm, epoch_seconds, epochs, sizes in (
        ("anica", networks.anica, 4000, [(3, 2000), (11, 12_000)]),
        ("mine", networks.mine, 286, [(2, 1000), (5, 3000)]),
    ):
        for n, samples in sizes:
            x = signals.mixture(product.random, n, samples)
            theirs, peer = epochs * epoch_seconds(x), f"PyTorch, {epochs} epochs"
            paper = {"preset": "paper", "patience": 0}
            for name, params in (("paper", paper), ("default", {})):
                ours = product.fit_seconds(npy(x), algorithm=algorithm, **params)
                race(f"`{algorithm}`, {name}, {size(n, samples)}", ours, peer, theirs)


def processors(product: Product) -> None:
    """The same fits with the wider instruction sets turned off."""
    debugs = ["", "cpu.avx512f=off", "cpu.avx2=off"]
    libraries = [product.new_library(debug) for debug in debugs]
    table("Library", "AVX-512", "AVX2", "Plain Go", "Peer", "Its time")
    for n, samples in ((5, 10_000), (31, 100_000)):
        x = signals.mixture(product.random, n, samples, "float32")
        path = product.save("input", npy(x))
        for algorithm in ("fastica", "picard", "auto"):
            params, (peer, solve) = {"algorithm": algorithm}, PEERS[algorithm]
            ours = [each.seconds("fit", path, params=params) for each in libraries]
            work, theirs = (
                f"`{algorithm}`, {size(n, samples)}",
                clock(partial(solve, x)),
            )
            row(work, *map(duration, ours), peer, duration(theirs))


def growth(product: Product) -> None:
    """What ten times the samples cost, in time and in the peak memory of a whole process."""
    few, many = 200_000, 2_000_000
    table("13 channels", f"{few:,}", f"{many:,}", "Growth", "Peak memory / input")
    x = signals.mixture(product.random, 13, many, "float32")
    paths = [product.save(f"{rows}.npy", npy(x[:rows])) for rows in (few, many)]
    for algorithm in ("auto", "fastica", "picard", "jade", "anica", "mine"):
        params = {"algorithm": algorithm}
        short, long = (product.library.seconds("fit", p, params=params) for p in paths)
        fresh = product.new_library()
        fresh.call("fit", paths[1], params=params)
        peak = peak_bytes(fresh.process.pid)
        cells = duration(short), duration(long), times(long / short)
        row(f"`{algorithm}`", *cells, times(peak / x.nbytes))


def peak_bytes(pid: int) -> int:
    with open(f"/proc/{pid}/status") as status:
        fields = dict(line.split(":", 1) for line in status)
    return 1024 * int(fields["VmHWM"].split()[0])

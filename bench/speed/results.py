"""How long each result of a fit takes."""

import io
from functools import partial
from typing import Any

import numpy as np
import signals
from matplotlib.figure import Figure
from product import Product, npy
from report import clock, race, race_table, size
from scipy import signal, stats


class ByHand:
    """The same results from NumPy, SciPy and Matplotlib."""

    def __init__(self, x: np.ndarray) -> None:
        self.x, self.mean, self.w = x, x.mean(0), np.eye(x.shape[1], dtype=x.dtype)

    def project(self) -> np.ndarray:
        return (self.x - self.mean) @ self.w.T

    def sources(self) -> bytes:
        return npy(self.project())

    transform = sources

    def reconstruction(self) -> bytes:
        return npy(self.x - np.outer((self.x - self.mean) @ self.w[0], self.w[0]))

    def mixtures(self) -> bytes:
        spans = self.x.reshape(500, -1, self.x.shape[1])
        return npy(np.stack([spans.min(1), spans.max(1)], axis=1))

    def components(self) -> object:
        y = np.ascontiguousarray(self.project().T)
        shapes = stats.kurtosis(y, axis=1), stats.skew(y, axis=1)
        return shapes, signal.welch(y), [np.histogram(row, 48) for row in y]

    def plot(self) -> None:
        figure, y = Figure((18, 12)), self.project()
        figure.subplots().plot(y + 10 * np.arange(y.shape[1]), linewidth=0.5)
        figure.savefig(io.BytesIO(), format="png")


def endpoints(product: Product) -> None:
    race_table("Result")
    for n, samples in ((3, 2000), (19, 1_000_000)):
        x = signals.mixture(product.random, n, samples, "float32")
        body, by_hand = npy(x), ByHand(x)
        path, job = product.save("input.npy", body), product.server.fit(body)
        product.library.call("fit", path)
        product.run("separate", path, "--model=model.json")
        calls: list[tuple[str, dict[str, Any], str | None, str]] = [
            ("sources", {"format": "npy"}, "-o out.npy", "NumPy"),
            ("transform", {"format": "npy"}, "-o out.npy", "NumPy"),
            (
                "reconstruction",
                {"format": "npy", "exclude": 0},
                "-o out.npy --exclude=0",
                "NumPy",
            ),
            ("mixtures", {"format": "npy", "points": 1000}, None, "NumPy"),
            ("components", {}, "--summary=out.json", "SciPy"),
            ("plot", {"format": "png"}, "--plot=out.png", "Matplotlib"),
        ]
        for name, query, flags, peer in calls:
            new = name == "transform"
            call = partial(product.server.call, f"{job}/{name}", body if new else None)
            ours = [
                product.library.seconds(name, path if new else "", **query),
                clock(partial(call, **query)),
                product.command_seconds("apply", "model.json", path, *flags.split())
                if flags
                else None,
            ]
            work = (
                f"`{name}`{', 1000 points' * ('points' in query)}, {size(n, samples)}"
            )
            race(work, ours, peer, clock(getattr(by_hand, name)))

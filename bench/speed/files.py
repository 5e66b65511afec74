"""How long each format takes to read and to write."""

import gzip
import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import mne
import numpy as np
import signals
import soundfile
from product import Product, npy
from report import clock, race, race_table, size
from scipy.io import wavfile

SIZES = [(3, 4000), (7, 504_000)]  # FLAC holds eight channels at most


class Format(NamedTuple):
    peer: str
    write: Callable[[Path, np.ndarray], object]
    read: Callable[[Path], object]


def write_edf(path: Path, x: np.ndarray) -> None:
    raw = mne.io.RawArray(1e-6 * x.T, mne.create_info(x.shape[1], 500, "eeg"))
    raw.export(path, overwrite=True)


def read_edf(path: Path) -> object:
    return mne.io.read_raw(path, preload=True)


def write_text(path: Path, x: np.ndarray) -> None:
    np.savetxt(path, x, fmt="%.7g", delimiter=",")


def write_gzip(path: Path, x: np.ndarray) -> None:
    text = io.BytesIO()
    np.savetxt(text, x, fmt="%.7g", delimiter=",")
    path.write_bytes(gzip.compress(text.getvalue(), 1))


FORMATS = {
    "csv": Format("NumPy", write_text, partial(np.loadtxt, delimiter=",")),
    "csv.gz": Format("NumPy", write_gzip, partial(np.loadtxt, delimiter=",")),
    "json": Format(
        "json",
        lambda path, x: path.write_text(json.dumps({"data": x.tolist()})),
        lambda path: np.array(json.loads(path.read_bytes())["data"]),
    ),
    "npy": Format("NumPy", np.save, np.load),
    "wav": Format(
        "SciPy",
        lambda path, x: wavfile.write(path, signals.RATE, signals.pcm(x)),
        lambda path: wavfile.read(path)[1] / np.float32(32768),
    ),
    "flac": Format(
        "libsndfile",
        lambda path, x: soundfile.write(path, signals.pcm(x), signals.RATE),
        soundfile.read,
    ),
    "edf": Format("MNE", write_edf, read_edf),
    "bdf": Format("MNE", write_edf, read_edf),
}


def readers(product: Product) -> None:
    """HTTP and the command line inspect the file, so they also screen it."""
    mne.set_log_level("error")
    race_table("Read")
    for name, form in FORMATS.items():
        for n, samples in SIZES:
            path = product.folder / f"input.{name}"
            form.write(path, signals.mixture(product.random, n, samples))
            ours: list[float | None] = [
                product.library.seconds("read", path),
                clock(partial(product.server.call, "/inspect", path.read_bytes())),
                product.command_seconds("inspect", path),
            ]
            theirs = clock(partial(form.read, path))
            race(f"{name}, {size(n, samples)}", ours, form.peer, theirs)


def writers(product: Product) -> None:
    """Each writes sources, so the time includes computing them."""
    mne.set_log_level("error")
    race_table("Write")
    for n, samples in SIZES:
        x = signals.mixture(product.random, n, samples)
        path, w = product.save("input.npy", npy(x)), np.eye(n)
        params = {"algorithm": "fastica", "sample_rate": 500}
        job = product.server.fit(npy(x), **params)
        product.library.call("fit", path, params=params)
        product.run("separate", path, "--model=model.json")
        for name in ("csv", "json", "npy", "wav", "edf", "bdf"):
            out, form = product.folder / f"output.{name}", FORMATS[name]
            apply = ("apply", "model.json", path, "--sample-rate=500", "-o", out)
            ours: list[float | None] = [
                product.library.seconds("sources", format=name),
                clock(partial(product.server.call, job + "/sources", format=name)),
                product.command_seconds(*apply),
            ]
            theirs = clock(partial(write_sources, form, out, x, w))
            race(f"{name}, {size(n, samples)}", ours, form.peer, theirs)


def write_sources(form: Format, path: Path, x: np.ndarray, w: np.ndarray) -> None:
    form.write(path, (x - w[0]) @ w.T)

"""Generated mixtures, and scores of their separation. Samples are rows."""

import io
from collections.abc import Callable

import numpy as np
import pyroomacoustics
from numpy.random import Generator
from scipy import optimize, signal
from scipy.io import wavfile

RATE = 16000

DENSITIES: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "uniform": lambda random, n: random.random(n),
    "Laplace": lambda random, n: random.laplace(size=n),
    "Student t(5)": lambda random, n: random.standard_t(5, n),
    "exponential": lambda random, n: random.exponential(size=n),
    "bimodal": lambda random, n: random.normal(size=n) + 4 * (random.random(n) < 0.35),
}


def draw(random: Generator, n: int, samples: int, *densities: str) -> np.ndarray:
    """Standardised sources, which take the densities in turn: by default, all."""
    names = densities or tuple(DENSITIES)
    s = np.array([DENSITIES[names[i % len(names)]](random, samples) for i in range(n)])
    return (s.T - s.mean(1)) / s.std(1)


def mixing_matrix(random: Generator, n: int) -> np.ndarray:
    left, _, right = np.linalg.svd(random.normal(size=(n, n)))
    return left * random.uniform(0.2, 2, n) @ right


def mixture(random: Generator, n: int, samples: int, dtype: str = "f8") -> np.ndarray:
    return (draw(random, n, samples) @ mixing_matrix(random, n).T).astype(dtype)


def talker(random: Generator, samples: int) -> np.ndarray:
    """Syllables of a gliding buzz or of hiss through random resonances, with pauses."""
    pitch, parts = random.uniform(90, 230), [np.zeros(0)]
    while sum(map(len, parts)) < samples:
        length = int(RATE * random.uniform(0.08, 0.3))
        glide = np.linspace(*(pitch * random.uniform(0.8, 1.3, 2)), length)
        sound = np.diff(np.floor(np.cumsum(glide / RATE)), prepend=0)
        sound = sound * (random.random() < 0.8) + 0.01 * random.normal(size=length)
        formants = random.uniform([300, 900, 2300], [800, 2200, 3500])
        resonances = [signal.iirpeak(formant, 5, RATE) for formant in formants]
        sound = sum(signal.lfilter(b, a, sound) for b, a in resonances)
        sound *= np.hanning(length) * random.uniform(0.3, 1) / sound.std()
        parts += [sound, np.zeros(int(RATE * random.exponential(0.07)))]
    return np.concatenate(parts)[:samples] + 1e-3 * random.normal(size=samples)


def room(random: Generator, n: int, seconds: int) -> tuple[np.ndarray, np.ndarray]:
    """What n microphones hear of n talkers, and each talker at the first microphone."""
    walls, centre = random.uniform([5, 4, 2.6], [7, 6, 3.2]), np.array([2.4, 2, 1.3])
    absorption, order = pyroomacoustics.inverse_sabine(0.3, walls)
    material = pyroomacoustics.Material(absorption)
    scene = pyroomacoustics.ShoeBox(walls, RATE, max_order=order, materials=material)
    for i, angle in enumerate(np.linspace(0.4, 2.7, n) + random.uniform(-0.2, 0.2, n)):
        place = centre + [1.2 * np.cos(angle), 1.2 * np.sin(angle), 0.2]
        scene.add_source(place, signal=talker(random, seconds * RATE))
        scene.add_microphone(centre + [0.1 * i, 0, 0])
    heard = scene.simulate(return_premix=True)[..., : seconds * RATE]
    return heard.sum(0).T, heard[:, 0].T


def pcm(x: np.ndarray) -> np.ndarray:
    return (x * (32000 / np.abs(x).max())).round().astype("i2")


def wav(x: np.ndarray) -> bytes:
    file = io.BytesIO()
    wavfile.write(file, RATE, pcm(x))
    return file.getvalue()


def amari(gains: np.ndarray) -> float:
    """0 if unmixing · mixing is a scaled permutation, and at most 1."""
    g, n = np.abs(gains) / np.linalg.norm(gains, axis=1)[:, None], len(gains)
    leaks = sum((g.sum(axis) / g.max(axis)).sum() - n for axis in (0, 1))
    return float(leaks / (2 * n * (n - 1)))


def matched_correlations(found: np.ndarray, sources: np.ndarray) -> np.ndarray:
    n = sources.shape[1]
    pairs = np.abs(np.corrcoef(found, sources, rowvar=False)[:-n, -n:])
    return pairs[optimize.linear_sum_assignment(pairs, maximize=True)]


def si_sdr(found: np.ndarray, sources: np.ndarray) -> float:
    explained = matched_correlations(found, sources) ** 2
    return float(10 * np.log10(explained / (1 - explained)).mean())

"""What people run instead. The ICA functions take samples as rows, and give the unmixing matrix."""

import itertools

import numpy as np
import picard as python_picard
from pyroomacoustics import bss, transform
from sklearn.decomposition import FastICA


def fastica(x: np.ndarray) -> np.ndarray:
    return FastICA(whiten_solver="eigh", random_state=1).fit(x).components_


def picard(x: np.ndarray) -> np.ndarray:
    settings = {"ortho": False, "extended": True, "tol": 1e-6, "random_state": 1}
    k, w, _ = python_picard.picard(np.array(x.T, dtype="f8"), **settings)
    return w @ k


def sphering(x: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(np.cov(x, rowvar=False, bias=True)))


def diagonaliser(matrices: np.ndarray) -> np.ndarray:
    """Jacobi sweeps over an n × n × count array, until no angle reaches 1e-4."""
    w, largest = np.eye(len(matrices)), 1.0
    while largest >= 1e-4:
        largest = 0
        for i, j in itertools.combinations(range(len(w)), 2):
            g = np.array([matrices[i, i] - matrices[j, j], 2 * matrices[i, j]])
            (on, cross), (_, off) = g @ g.T
            angle = np.arctan2(2 * cross, on - off) / 4
            largest, c, s = max(largest, abs(angle)), np.cos(angle), np.sin(angle)
            for a in (w, matrices, matrices.swapaxes(0, 1)) * bool(abs(angle) >= 1e-4):
                a[i], a[j] = c * a[i] + s * a[j], c * a[j] - s * a[i]
    return w


def jade(x: np.ndarray) -> np.ndarray:
    k, n = sphering(x), x.shape[1]
    z, (first, second) = k @ (x - x.mean(0)).T, np.triu_indices(n)
    products = z[first] * z[second]
    q = products @ products.T / len(x)
    diagonal = (first == second).astype(float)
    q -= np.outer(diagonal, diagonal) + np.diag(1 + diagonal)
    matrices = np.empty((n, n, len(q)))
    matrices[first, second] = matrices[second, first] = q * np.sqrt(2 - diagonal)
    return diagonaliser(matrices) @ k


def sobi(x: np.ndarray) -> np.ndarray:
    k = sphering(x)
    z = (x - x.mean(0)) @ k.T
    lagged = np.dstack([z[:-lag].T @ z[lag:] for lag in range(1, 101)]) / len(z)
    return diagonaliser((lagged + lagged.swapaxes(0, 1)) / 2) @ k


def in_a_room(x: np.ndarray, method: str) -> np.ndarray:
    """pyroomacoustics' sources, after 50 iterations with a window of 4096."""
    length, hop = 4096, 1024
    analysis = np.hanning(length)
    synthesis = transform.stft.compute_synthesis_window(analysis, hop)
    padded = np.pad(x, [(0, length), (0, 0)])
    spectra = transform.stft.analysis(padded, length, hop, win=analysis)
    if method == "auxiva":
        spectra = bss.auxiva(spectra, n_iter=50, model="gauss")
    else:
        spectra = bss.ilrma(spectra, n_iter=50)
    y = transform.stft.synthesis(spectra, length, hop, win=synthesis)
    return y[length - hop :][: len(x)]

"""The papers' recipes in eager PyTorch, timed for a few epochs."""

import itertools
import os
from collections.abc import Callable

import numpy as np
import torch
from report import clock
from rivals import sphering
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, l1_loss


def perceptron(*widths: int) -> nn.Sequential:
    pairs = [(nn.Linear(a, b), nn.ReLU()) for a, b in itertools.pairwise(widths)]
    return nn.Sequential(*itertools.chain(*pairs))[:-1]


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


def epoch_seconds(epoch: Callable[[], None]) -> float:
    """On one thread or on all, whichever suits the network."""
    seconds = []
    for threads in (os.cpu_count() or 1, 1):
        torch.set_num_threads(threads)
        seconds.append(clock(epoch))
    return min(seconds)


def anica(x: np.ndarray) -> float:
    z, n = torch.tensor((x - x.mean(0)) @ sphering(x).T).float(), x.shape[1]
    coder = nn.Sequential(nn.Linear(n, n, bias=False), nn.Linear(n, n, bias=False))
    discriminator = perceptron(n, 64, 1)
    coding, judging = (
        torch.optim.RMSprop(network.parameters(), lr=0.001, alpha=0.9)
        for network in (coder, discriminator)
    )

    def surprise(h: Tensor, independent: bool) -> Tensor:
        logits = discriminator(h)
        truth = torch.full_like(logits, independent)
        return binary_cross_entropy_with_logits(logits, truth)

    def epoch() -> None:
        for batch in z[torch.randperm(len(z))].split(1024):
            h = coder[0](batch)
            unit = (h - h.mean(0)) / h.std(0)
            fixed = unit.detach()
            apart = torch.stack([c[torch.randperm(len(c))] for c in fixed.T], dim=1)
            descend(judging, (surprise(apart, True) + surprise(fixed, False)) / 2)
            descend(coding, l1_loss(coder[1](h), batch) + 0.1 * surprise(unit, True))

    return epoch_seconds(epoch)


def mine(x: np.ndarray) -> float:
    centred, n = torch.tensor(x - x.mean(0)).float(), x.shape[1]
    encoder, critic = nn.Linear(n, n, bias=False), perceptron(n, *[64] * 6, 1)
    coding, judging = (
        torch.optim.NAdam(network.parameters(), lr=0.005)
        for network in (encoder, critic)
    )

    def white() -> Tensor:
        h = encoder(centred)
        variances, axes = torch.linalg.eigh(h.T.cov())
        return h @ axes / variances.sqrt() @ axes.T

    def information(y: Tensor) -> Tensor:
        bounds = []
        for i in range(n):
            together = y.roll(-i, dims=1)
            own = together[torch.randperm(len(y)), :1]
            apart = torch.hstack([own, together[:, 1:]])
            bounds.append(critic(together).mean() - critic(apart).logsumexp((0, 1)))
        return torch.stack(bounds).sum()

    def epoch() -> None:
        y = white().detach()
        for _ in range(7):
            descend(judging, -information(y))
        descend(coding, information(white()))

    return epoch_seconds(epoch)

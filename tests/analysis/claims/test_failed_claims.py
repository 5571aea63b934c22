"""Two claims fail. Models that share no code with plylab show that the claims are at fault."""

import numpy as np


def backed_up(values, plies, branching):
    """Negamax over whole levels: from each tree's values at one ply to those so many plies up."""
    for _ in range(plies):
        values = (-values).reshape(len(values), -1, branching).max(axis=2)
    return values


def test_on_pearls_game_depth_9_decides_worse_than_depth_1():
    chance, trees, height = np.random.default_rng(0), 20_000, 11
    leaves = np.where(
        chance.random((trees, 2**height), np.float32) < 0.382, np.int8(-1), np.int8(1)
    )
    truth = backed_up(leaves, height - 1, 2)
    differ, right = truth[:, 0] != truth[:, 1], {}
    for depth in (1, 9):
        shares = leaves.reshape(trees, 2**depth, -1).sum(axis=2) * (-1) ** (height - depth)
        chosen = backed_up(shares, depth - 1, 2).argmin(axis=1)
        right[depth] = (truth[np.arange(trees), chosen] == -1)[differ].mean()
    assert right[1] - 0.07 < right[9] < right[1] - 0.02


def test_an_exact_evaluator_two_plies_behind_beats_a_noisy_one():
    chance, games, branching, height = np.random.default_rng(0), 4000, 4, 8
    players = [(1, 0), (3, 2)]  # each one's depth and noise
    final = []
    for first in (0, 1):
        lead = np.zeros((games, 1))
        ahead = []  # for each ply below the position, every node's gain and error
        for ply in range(height):
            depth, noise = players[(first + ply) % 2]
            while len(ahead) < min(3, height - ply):
                ahead.append(chance.uniform(-1, 1, (2, games, branching ** (len(ahead) + 1))))
            sums, seen = lead, ahead[:depth]
            for gains, _ in seen:
                sums = -(sums.repeat(branching, axis=1) + gains)
            scores = sums + noise * seen[-1][1] * (ply + len(seen) < height)
            move = backed_up(scores, len(seen) - 1, branching).argmin(axis=1)
            ahead = [
                level.reshape(2, games, branching, -1)[:, np.arange(games), move] for level in ahead
            ]
            lead = -(lead + ahead.pop(0)[0])
        final.append((lead > 0).mean() if first == 0 else (lead < 0).mean())
    assert np.mean(final) > 0.52

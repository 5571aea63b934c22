"""The README's match as a plain Python script would play it: no rows, no intervals, no report."""

import random

JUMPS = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
CELLS = [(row, column) for row in range(7) for column in range(7)]
REACH = {(r, c): [to for y, x in JUMPS if (to := (r + y, c + x)) in CELLS] for r, c in CELLS}


def moves(cell, blocked):
    return [to for to in REACH[cell] if to not in blocked]


def alphabeta(mover, other, blocked, depth, alpha, beta):
    if not (legal := moves(mover, blocked)):
        return -1000 - depth, None
    if not depth:
        return len(legal) - len(moves(other, blocked)), None
    best = None
    for move in legal:
        value = -alphabeta(other, move, blocked | {move}, depth - 1, -beta, -alpha)[0]
        if value > alpha:
            alpha, best = value, move
        if alpha >= beta:
            break
    return alpha, best


def winner(opening, depths):
    (mover, other), blocked, turn = opening, frozenset(opening), 0
    while move := alphabeta(mover, other, blocked, depths[turn], -9999, 9999)[1]:
        mover, other, blocked, turn = other, move, blocked | {move}, 1 - turn
    return 1 - turn


if __name__ == "__main__":
    openings = [random.Random(pair).sample(CELLS, 2) for pair in range(200)]
    for depth in (2, 4, 6):
        wins = sum(
            1 - winner(opening, (depth, 2)) + winner(opening, (2, depth)) for opening in openings
        )
        print(f"depth {depth}: {wins} of {2 * len(openings)}")

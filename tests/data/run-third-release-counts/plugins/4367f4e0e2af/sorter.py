import math


def sorting(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in sorted(game.moves(state), key=lambda move: evaluate(game.play(state, move))):
        child = game.play(state, move)
        best = max(best, -sorting(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best

def score(game, state, weight=1.0):
    """Say what a position of Isolation is worth to the side to move."""
    mine = game.mobility(state, state.mover)
    theirs = game.mobility(state, state.other)
    return mine - weight * theirs

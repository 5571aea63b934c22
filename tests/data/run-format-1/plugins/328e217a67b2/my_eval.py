# my_eval.py
def score(game, state, caution=1.0):
    own = game.mobility(state, state.mover)
    theirs = game.mobility(state, state.other)
    return caution * own - theirs

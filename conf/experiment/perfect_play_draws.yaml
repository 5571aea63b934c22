# @package _global_
# plylab run perfect_play_draws
description: Do two unlimited players always draw tic-tac-toe?
studies:
  perfect_play:
    description: Minimax with no limit, and random play, from the empty board. Ties are broken at random.
    kind: match
    claims: perfect_play_draws
    game: tictactoe
    agent: [{algorithm: minimax}, random]
    opponent: [{algorithm: minimax}, random]
    opening_plies: 0
    pairs: 500

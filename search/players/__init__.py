"""Players choose moves, and the referee runs a game between any two of them."""

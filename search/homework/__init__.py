"""Check a student's minimax, alpha-beta or expectimax by what it does, and say where it errs."""

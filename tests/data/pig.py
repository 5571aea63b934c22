ROLL, HOLD = 0, 1


class Pig:
    """A state is (mine, theirs, this turn's total, are we rolling?, did we also have the last?)."""

    def __init__(self, goal=100):
        self.goal = goal

    def start(self):
        return 0, 0, 0, 0, 0

    def chances(self, state):
        return [(face, 1 / 6) for face in range(1, 7) if state[3]]

    def moves(self, state):
        return [ROLL, HOLD] if state[2] else [ROLL]

    def play(self, state, move):
        mine, theirs, total, is_rolling, _ = state
        if is_rolling and move == 1:
            return theirs, mine, 0, 0, 0
        if is_rolling:
            return mine, theirs, total + move, 0, 1
        if move == ROLL:
            return mine, theirs, total, 1, 1
        return theirs, mine + total, 0, 0, 0

    def moved_again(self, state):
        return state[4] == 1

    def is_over(self, state):
        return state[1] >= self.goal

    def result(self, state):
        return -1

    def move_name(self, move):
        return "roll" if move == ROLL else "hold"

    def score(self, state):
        mine, theirs, total, _, _ = state
        return min(mine + 0.8 * total - theirs, self.goal - 1) / self.goal

"""Games of chance, and users' searches of them."""

import math


class Maze:
    """A seed makes a graph with uneven rolls, rolls in a row, extra turns and transpositions."""

    def __init__(self, maze=0, length=7):
        self.maze, self.length = maze, length

    def draw(self, state, salt, below):
        mixed = (self.maze * 7919 + state[0] * 104729 + state[1] * 1299709 + salt) % 65521
        return (mixed * mixed + 12345) % 1000003 * 31 // 7 % below

    def start(self):
        return 0, 0, 0

    def chances(self, state):
        count = 1 + self.draw(state, 1, 3) if state[0] > 0 and self.draw(state, 2, 5) < 2 else 0
        weights = [self.draw(state, 10 + outcome, 6) + (outcome == 0) for outcome in range(count)]
        return [(outcome, weights[outcome] / sum(weights)) for outcome in range(count)]

    def moves(self, state):
        return list(range(2 + self.draw(state, 3, 2)))

    def play(self, state, move):
        return state[0] + 1, self.draw(state, 20 + move, 9), self.draw(state, 30 + move, 3) // 2

    def moved_again(self, state):
        return state[2] == 1

    def is_over(self, state):
        return state[0] >= self.length or (state[0] > 2 and self.draw(state, 4, 8) == 0)

    def result(self, state):
        return self.draw(state, 5, 3) - 1

    def score(self, state):
        return (self.draw(state, 6, 21) - 10) / 10


def averaging(game, evaluate, state, depth):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    chances = game.chances(state)
    if len(chances) > 0:
        total = 0.0
        for outcome, probability in chances:
            total += probability * -averaging(game, evaluate, game.play(state, outcome), depth)
        return total
    best = -math.inf
    for move in game.moves(state):
        best = max(best, -averaging(game, evaluate, game.play(state, move), depth - 1))
    return best


def one_roll_ahead(game, state, limits):
    best, best_move = -2.0, 0
    for move in game.moves(state):
        child, value = game.play(state, move), 0.0
        sign = 1 if game.moved_again(child) else -1
        chances = game.chances(child)
        for outcome, probability in chances:
            after = game.play(child, outcome)
            value += probability * game.evaluate(after) * (1 if game.moved_again(after) else -1)
        value = sign * (value if len(chances) > 0 else game.evaluate(child))
        if value > best:
            best, best_move = value, move
    game.report(best_move, best)
    return best_move


class HoldAt:
    """It plays Pig by holding at a total, or as soon as that wins."""

    def __init__(self, total=20):
        self.total = total

    def choose(self, game, state, limits):
        return int(state[2] >= self.total or state[0] + state[2] >= game.goal)


def too_sure(game, state):
    return 3.0

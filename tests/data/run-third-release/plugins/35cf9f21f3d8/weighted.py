with open("weight.txt") as file:
    WEIGHT = float(file.read())


def score(game, state):
    return WEIGHT

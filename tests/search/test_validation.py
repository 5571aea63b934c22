import pickle

import pytest

from experiments.config.loading import load_experiment
from search import Agent, InputError, make_game


@pytest.mark.parametrize(
    ("call", "key"),
    [
        (lambda: Agent(depth=0), "agent.depth"),
        (lambda: Agent(algorithm="mcts"), "agent.algorithm"),
        (lambda: make_game("pgame", height=40), "game.height"),
        (lambda: make_game("tictactoe").position("d9"), "position"),
        (lambda: load_experiment("matches", ["opponent.settle=2"]), "opponent.settle"),
    ],
)
def test_an_error_carries_its_key(call, key):
    with pytest.raises(InputError) as caught:
        call()
    assert caught.value.key == key
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.key == key
    assert str(copy) == str(caught.value)


def test_an_opponents_error_renames_its_keys_and_leaves_the_users_text_alone():
    with pytest.raises(InputError, match=r"^opponent\.settle .* set opponent\.deepening=true"):
        load_experiment("matches", ["opponent.settle=2"])
    with pytest.raises(InputError, match=r"^opponent\.ordering: unknown ordering 'my_agent\.x'"):
        load_experiment("matches", ["opponent.ordering=my_agent.x"])

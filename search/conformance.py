"""Every game must pass this one suite, built in or not."""

import dataclasses
import math
import warnings
from collections.abc import Iterator

from search.agents.agent import Agent
from search.agents.searcher import Searcher
from search.catalog import make_evaluator
from search.games.contract import Game, Position, has_whole_scores
from search.games.dice import after_rolls
from search.games.random_games import random_line
from search.players.player import search_once
from search.validation import InputError
from search.values import DRAW, LOSS, MAX_BRANCHING, MAX_DEPTH, MAX_SCORE, WIN

_NODES_A_SEARCH = 3000


def check_game(game: Game, *, games: int = 20) -> list[str]:
    """Return the faults found over so many random games: none, if the game keeps the contract."""
    faults: dict[str, str] = {}
    values_by_key: dict[int, object] = {}
    try:
        for seed in range(games):
            line = random_line(game, seed)
            for index, position in enumerate(line):
                found = [*_rule_faults(game, position), *_key_faults(game, position, values_by_key)]
                if len(line) - 1 - index > game.rules.plies_left(position.state):
                    found.append("the game lasted longer than plies_left")
                if seed < 3 and index in (1, len(line) // 2, len(line) - 4) and not found:
                    found += _search_faults(game, after_rolls(game, position, seed))
                for fault in found:
                    faults.setdefault(fault, f"{fault}, at position {game.text_of(position)!r}")
            if game.position(game.text_of(line[-1])).moves != line[-1].moves:
                faults.setdefault("text", "a position's text does not lead back to it")
    except InputError as error:
        faults["error"] = str(error)
    return list(faults.values())


def _rule_faults(game: Game, position: Position) -> Iterator[str]:
    rules, state, moves = game.rules, position.state, game.legal_moves(position)
    with game.blaming(position):
        if rules.is_over(state):
            value = rules.final_value(state)
            results = (1, 0, -1) if game.has_chance else (WIN, DRAW, LOSS)
            if value not in results if game.has_winner else abs(value) > MAX_SCORE:
                yield "a finished game has no valid result"
            if has_whole_scores(type(rules)) and not isinstance(value, int):
                yield "the rules declare whole scores, and a result is not one"
            return
        if not 1 <= len(moves) <= MAX_BRANCHING:
            yield "an unfinished game has no move, or too many"
        if not all(0 <= move < game.move_numbers for move in moves):
            yield "a move is negative, or not below the game's move_numbers"
        game.named_moves(position)  # raises if two share a name
        keys = [[rules.key(rules.play(state, move)) for move in moves[:40]] for _ in range(2)]
        if moves != game.legal_moves(position) or keys[0] != keys[1]:
            yield "the same question gets two answers: the rules have a memory, or use chance"
        for name in game.evaluators:
            evaluator = make_evaluator(game, name, {})
            lowest, highest = rules.value_range(state)
            if not lowest <= (score := evaluator.score(rules, state)) <= highest:
                yield f"the evaluator {name} gives a score out of range"
            if has_whole_scores(type(evaluator)) and not isinstance(score, int):
                yield f"the evaluator {name} declares whole scores, and gives another"
        if rules.is_chance(state):
            shares = rules.probabilities(state)
            if len(shares) != len(moves) or min(shares) <= 0 or not math.isclose(sum(shares), 1):
                yield "the outcomes do not each have a probability, with a sum of 1"
            return
        safe = list(rules.safe_moves(state))
    if safe != moves or rules.soonest_results(state) > (1, 2):
        children = {move: game.after(position, move) for move in moves}
        truly_safe = [move for move in moves if not _wins_at_once(game, children[move])]
        if not _wins_at_once(game, position) and safe != truly_safe:
            yield "safe_moves is not the moves after which the opponent cannot win at once"


def _wins_at_once(game: Game, position: Position) -> bool:
    children = (game.after(position, move).state for move in game.legal_moves(position))
    return any(map(game.is_won_by_move, children))


def _key_faults(game: Game, position: Position, seen: dict[int, object]) -> Iterator[str]:
    rules, state = game.rules, position.state
    future = game.legal_moves(position) or rules.final_value(state)
    if seen.setdefault(rules.key(state), future) != future:
        yield "two positions with one key differ: the state does not hold all that matters"


def _search_faults(game: Game, position: Position) -> Iterator[str]:
    def search(agent: Agent, compiled: bool = True) -> dict[str, object]:
        result = search_once(Searcher(agent, game, compiled=compiled), position)
        return {name: getattr(result, name) for name in ("value", "depth", "nodes", "outcome")}

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        budgeted = Agent(algorithm="minimax", nodes=_NODES_A_SEARCH)
        truth = search(budgeted, compiled=False)
        if search(budgeted) != truth:
            yield "compiled and interpreted searches differ"
        if isinstance(depth := truth["depth"], int) and 0 < depth < MAX_DEPTH:
            table_mb = 0 if game.draws_by_path else 0.01
            aided = Agent(depth=depth, deepening=True, ordering="full", table_mb=table_mb)
            aided = dataclasses.replace(aided, chance_pruning="star2")
            if search(aided)["value"] != truth["value"]:
                yield "alpha-beta with a table and ordering differs from minimax"
        if truth["outcome"]:
            solved = search(dataclasses.replace(budgeted, algorithm="solve", nodes=10**5))
            if solved["outcome"] and solved["value"] != truth["value"]:
                yield "solve differs from minimax"

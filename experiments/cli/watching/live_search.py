"""`plylab search` runs one search, and prints a row for each depth as it completes."""

import contextlib
import json
import sys
from collections.abc import Mapping

from analysis.replays.value_text import value_text
from experiments.cli.screen import Screen, print_table
from experiments.config.studies.single_trial import SingleSearch
from experiments.progress import note
from search.agents.agent import clock_cautions, make_player
from search.players.player import search_once
from search.result import COUNTERS, Iteration

_ROW = "{:>5}  {:>12}  {:>15}  {:>10}  {}"


def show_search(search: SingleSearch, as_json: bool) -> bool:
    """Run and print the search. Return False if Ctrl-C ended it."""
    game, position, agent, seed = search
    screen, depths_shown = Screen(), [0]

    def show_depth(iteration: Iteration, line: list[str]) -> None:
        if as_json or not agent.deepening:  # one pass has nothing to add to the result
            return
        if iteration.depth == 1:
            screen.say((_ROW.format("depth", "value", "nodes", "ms", "line"), "bold"))
        cost = f"{iteration.nodes:,}", f"{iteration.seconds * 1e3:,.3f}"
        screen.say(_ROW.format(iteration.depth, value_text(iteration.value), *cost, " ".join(line)))
        depths_shown.append(iteration.depth)

    player = make_player(agent, game, on_depth=show_depth, echo=True)
    if reason := player.why_interpreted:
        note(f"note: running interpreted: {reason}")
    with contextlib.redirect_stdout(sys.stderr), contextlib.closing(player):  # a plug-in may print
        result = search_once(player, game.position(position), seed)
    if result.why_interpreted != reason:
        note(f"note: ran interpreted: {result.why_interpreted}")
    for caution in clock_cautions(agent, result.seconds_waited):
        note(f"warning: {caution}")
    if result.stop in ("nodes", "time") and not (result.pv or result.iterations):
        note(
            f"warning: the limit came before any move was reported; {result.move} is just the first"
        )
    if result.stop == "interrupted":
        for step in result.iterations:  # Ctrl-C may come between a depth's end and its row
            if step.depth == result.depth > depths_shown[-1]:
                show_depth(step, result.pv)
        standing = "the best of the moves searched so far" if result.pv else "just the first move"
        standing = f"the best at depth {result.depth}" if result.depth else standing
        note(f"plylab: interrupted; {result.move} is {standing}")

    fields = {"position": position, **vars(result)}
    fields["iterations"] = [iteration._asdict() for iteration in result.iterations]
    if as_json:
        print(json.dumps(fields))
    else:
        if agent.deepening and result.depth:
            print()
        _print_result(fields)
    return result.stop != "interrupted"


def _print_result(fields: Mapping[str, object]) -> None:
    optional = (*COUNTERS, "seconds_allowed", "seconds_waited", "visits", "mean_values")
    idle = {name for name in optional if not fields[name]}
    if fields["compiled"] is None:  # a class or an engine tells only some of these
        idle |= {name for name, value in fields.items() if value in (None, [])}
    hidden = {"iterations", "why_interpreted", "clock_marks", *idle}
    print_table([(name, _shown(value)) for name, value in fields.items() if name not in hidden])


def _shown(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_shown, value)) or "-"
    if isinstance(value, dict):
        return " ".join(
            f"{move}:{n:.3g}" if n % 1 else f"{move}:{n:.0f}" for move, n in value.items()
        )
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:,.15g}" if abs(value) < 1e15 else f"{value:,.0f}"
    return str(value or "-")

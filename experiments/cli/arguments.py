"""Declare the commands and their flags, and parse a command line."""

import argparse
import difflib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn

#: The exit codes.
DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_RUN_HELP = """\
Any key given several values becomes an axis of the grid. `plylab list` shows names and keys.

examples:
  plylab run
  plylab run searches game=uniform game.branching=2,3,4 agent.depth='range(1,9)' repeats=10
  plylab run matches game=isolation agent.time_ms=1,4 opponent.depth=3 pairs=200
  plylab run matches agent.depth=2,3,4 opponent.depth='${add:${agent.depth},-1}'
  plylab run my_experiment.yaml seed=1 out=runs/second
  plylab run --config-dir my_conf experiment=mine
"""
_SEARCH_HELP = """\
examples:
  plylab search game=tictactoe position=a1b1b2
  plylab search game=isolation position=d4c3 agent.time_ms=10 --json
"""
_PLAY_HELP = """\
The agent moves first. With agent.algorithm=human or opponent.algorithm=human, you type its moves.

examples:
  plylab play
  plylab play game=isolation_5x5 agent.nodes=100 opponent.algorithm=solve --html game.html
  plylab play game=connect4 agent.algorithm=human opponent.depth=6
"""
_REPLAY_HELP = """\
A TRIAL, or its first letters, is a pair of games; TRIAL:1 and TRIAL:2 are one each.

examples:
  plylab replay runs/first agent.depth=3 score=0
  plylab replay runs/first 5f3a9c:2 --html game.html
"""
_TREE_HELP = """\
With no game and no limit, it shows a small tree that the seed draws.

examples:
  plylab tree seed=7 --html steps.html
  plylab tree seed=7 --exercise --pdf sheet.pdf
  plylab tree game=tree 'game.leaves=[[3,5],[2,6]]'
  plylab tree game=tictactoe position=a1b1b2c3a3 --svg tree.svg
  plylab tree game=uniform game.branching=2 agent.depth=3 agent.deepening=true --order post
"""
_CHECK_HELP = """\
examples:
  plylab check game=my_game.py:Nim
  plylab check agent.algorithm=hw.py:alphabeta --like alphabeta
  plylab check 'agent.algorithm=class.zip/**/*hw*.py:alphabeta' --like alphabeta out=grades
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"plylab: {message}\n")


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = _Parser(prog="plylab", description="Experiments on game-tree search.")
    top.add_argument("--version", action="store_true", help="print the version")
    commands = top.add_subparsers(metavar="COMMAND")

    def command(name: str, summary: str, epilog: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    run = command("run", "run a sweep, then write its report", _RUN_HELP)
    run.add_argument(
        "words",
        nargs="*",
        metavar="[EXPERIMENT | FILE.yaml] KEY=VALUE",
        help="the experiment (by default, quickstart) and its overrides",
    )
    run.add_argument("-c", "--cfg", choices=["job"], help="print the resolved config, and stop")
    run.add_argument(
        "-i",
        "--info",
        nargs="?",
        const="defaults",
        choices=["defaults"],
        help="print the files that the config is made of, and stop",
    )
    run.add_argument(
        "-cn", "--config-name", metavar="NAME", help="the experiment, as Hydra names it"
    )
    run.add_argument("--dry-run", action="store_true", help="print the plan, and stop")
    run.add_argument("-m", "--multirun", action="store_true", help="no effect: all runs are sweeps")

    report = command("report", "write a run's report again, from its stored rows")
    report.add_argument(
        "runs", nargs="+", metavar="RUN", type=Path, help="a run folder, or several to compare"
    )
    report.add_argument("--out", type=Path, metavar="FOLDER", help="where a comparison goes")
    report.add_argument(
        "--hypotheses", type=Path, metavar="FILE", help="add the hypotheses in this YAML file"
    )
    report.add_argument(
        "--pdf",
        action="append",
        default=[],
        choices=["paper", "slides"],
        help="also write each figure as a PDF of this size",
    )
    report.add_argument("--latex", action="store_true", help="also write each table for LaTeX")
    report.add_argument(
        "--trust", action="store_true", help="run its plug-in games, to draw their boards"
    )

    reproduce = command("reproduce", "run a stored run again, and compare the rows")
    reproduce.add_argument("run", metavar="RUN", type=Path, help="a run folder")
    reproduce.add_argument("words", nargs="*", metavar="KEY=VALUE", help="such as ray.workers=4")
    reproduce.add_argument(
        "--sample", type=int, metavar="N", help="check N trials, drawn at random"
    )
    reproduce.add_argument(
        "--trust", action="store_true", help="run the plug-in code and the engines that it names"
    )

    search = command("search", "run one search", _SEARCH_HELP)
    search.add_argument("words", nargs="*", metavar="KEY=VALUE", help="game, position and agent")
    search.add_argument("--json", action="store_true", help="print the result as JSON")

    play = command("play", "watch a game, or play one", _PLAY_HELP)
    play.add_argument("words", nargs="*", metavar="KEY=VALUE", help="game, agent and opponent")

    replay = command("replay", "list a run's games, or show one", _REPLAY_HELP)
    replay.add_argument("run", metavar="RUN", type=Path, help="a run folder")
    replay.add_argument(
        "words",
        nargs="*",
        metavar="TRIAL | KEY=VALUE",
        help="a game to show, or a column's value to list",
    )
    replay.add_argument("--why", action="store_true", help="give the command behind every move")
    replay.add_argument("--trust", action="store_true", help="run its plug-in game, to draw it")
    for parser in (play, replay):
        parser.add_argument("--html", type=Path, metavar="FILE", help="also write it as a page")
        parser.add_argument("--delay", type=float, metavar="SECONDS", help="the pause a move")

    export = command("export", "write a run's games as PGN or SGF, or a frame as a table")
    export.add_argument("run", metavar="RUN", type=Path, help="a run folder")
    export.add_argument("file", metavar="FILE", type=Path, help="its ending says the format")
    export.add_argument("words", nargs="*", metavar="KEY=VALUE", help="a column's value to keep")
    export.add_argument(
        "--frame",
        choices=["searches", "iterations", "games", "moves", "positions"],
        help="the one for a .csv or .parquet file",
    )

    tree = command("tree", "draw the tree that a small search explores", _TREE_HELP)
    tree.add_argument("words", nargs="*", metavar="KEY=VALUE", help="game, position and agent")
    tree.add_argument("--svg", type=Path, metavar="FILE", help="also write it as a drawing")
    tree.add_argument("--png", type=Path, metavar="FILE", help="also write it as an image")
    tree.add_argument("--pdf", type=Path, metavar="FILE", help="also write a slide for each pass")
    tree.add_argument("--html", type=Path, metavar="FILE", help="also write a page that steps")
    tree.add_argument("--steps", action="store_true", help="give the PDF a slide for each step")
    tree.add_argument("--names", metavar="A,B,C", help="name the nodes, level by level; or auto")
    tree.add_argument("--exercise", action="store_true", help="hide the values and the cut-offs")
    tree.add_argument("--order", choices=["pre", "in", "post"], help="list the nodes in this order")
    tree.add_argument(
        "--max-nodes", type=int, default=300, metavar="N", help="refuse a larger tree (300)"
    )

    check = command("check", "check a game's rules, or a student's search", _CHECK_HELP)
    check.add_argument("words", nargs="*", metavar="KEY=VALUE", help="game, or agent.algorithm")
    check.add_argument("--like", metavar="SEARCH", help="minimax, alphabeta or expectimax")
    check.add_argument("--chance", action="store_true", help="use trees with dice")
    check.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONVENTION",
        help="strict, non-strict, fail-soft, fail-hard or move",
    )
    check.add_argument("--gradescope", type=Path, metavar="FILE", help="also write a results.json")

    for parser in (run, search, play, tree, check):
        parser.add_argument(
            "--trust",
            action="store_true",
            help="run a run folder's code, and engines that a file names",
        )

    listing = command("list", "list the experiments, games, evaluators and keys")
    for parser in (run, search, play, tree, check, listing):
        parser.add_argument(
            "-cd",
            "--config-dir",
            action="append",
            default=[],
            type=Path,
            metavar="FOLDER",
            help="a folder of your own groups: experiment/, agent/ and game/",
        )

    init = command("init", "write a small project to start from")
    init.add_argument("folder", metavar="FOLDER", type=Path, help="where it goes")
    return top, dict(commands.choices)


def parse(words: Sequence[str]) -> tuple[str, argparse.Namespace]:
    top, commands = _parsers()
    if not words or words[0].startswith("-"):
        if top.parse_args(words).version:
            from importlib.metadata import version

            print(f"plylab {version('plylab')}")
        else:
            top.print_help()
        top.exit()
    if words[0] not in commands:
        top.error(f"unknown command {words[0]!r}; did you mean {_nearest(words[0], commands)}?")
    parser = commands[words[0]]
    arguments, unknown = parser.parse_known_intermixed_args(words[1:])
    if unknown:
        flag = _nearest(unknown[0], parser._option_string_actions)
        top.error(f"unknown argument {unknown[0]!r}; did you mean {flag}?")
    return words[0], arguments


def _nearest(word: str, valid: Iterable[str]) -> str:
    return difflib.get_close_matches(word, valid, n=1, cutoff=0)[0]

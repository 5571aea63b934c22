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

    def add_flag(self, name: str, meaning: str) -> None:
        self.add_argument(name, action="store_true", help=meaning)

    def add_path(self, name: str, metavar: str, meaning: str) -> None:
        self.add_argument(name, type=Path, metavar=metavar, help=meaning)

    def add_words(self, meaning: str, metavar: str = "KEY=VALUE") -> None:
        self.add_argument("words", nargs="*", metavar=metavar, help=meaning)


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    top = _Parser(prog="plylab", description="Experiments on game-tree search.")
    top.add_flag("--version", "print the version")
    commands = top.add_subparsers(metavar="COMMAND")

    def command(name: str, summary: str, epilog: str = "") -> _Parser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    run = command("run", "run a sweep, then write its report", _RUN_HELP)
    run.add_words(
        "the experiment (by default, quickstart) and its overrides",
        "[EXPERIMENT | FILE.yaml] KEY=VALUE",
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
    run.add_flag("--dry-run", "print the plan, and stop")
    run.add_argument("-m", "--multirun", action="store_true", help="no effect: all runs are sweeps")

    report = command("report", "write a run's report again, from its stored rows")
    report.add_argument(
        "runs", nargs="+", metavar="RUN", type=Path, help="a run folder, or several to compare"
    )
    report.add_path("--out", "FOLDER", "where a comparison goes")
    report.add_path("--hypotheses", "FILE", "add the hypotheses in this YAML file")
    report.add_argument(
        "--pdf",
        action="append",
        default=[],
        choices=["paper", "slides"],
        help="also write each figure as a PDF of this size",
    )
    report.add_flag("--latex", "also write each table for LaTeX")
    report.add_flag("--trust", "run its plug-in games, to draw their boards")

    reproduce = command("reproduce", "run a stored run again, and compare the rows")
    reproduce.add_path("run", "RUN", "a run folder")
    reproduce.add_words("such as ray.workers=4")
    reproduce.add_argument(
        "--sample", type=int, metavar="N", help="check N trials, drawn at random"
    )
    reproduce.add_flag("--trust", "run the plug-in code and the engines that it names")

    search = command("search", "run one search", _SEARCH_HELP)
    search.add_words("game, position and agent")
    search.add_flag("--json", "print the result as JSON")

    play = command("play", "watch a game, or play one", _PLAY_HELP)
    play.add_words("game, agent and opponent")

    replay = command("replay", "list a run's games, or show one", _REPLAY_HELP)
    replay.add_path("run", "RUN", "a run folder")
    replay.add_words("a game to show, or a column's value to list", "TRIAL | KEY=VALUE")
    replay.add_flag("--why", "give the command behind every move")
    replay.add_flag("--trust", "run its plug-in game, to draw it")
    for parser in (play, replay):
        parser.add_path("--html", "FILE", "also write it as a page")
        parser.add_argument("--delay", type=float, metavar="SECONDS", help="the pause a move")

    export = command("export", "write a run's games as PGN or SGF, or a frame as a table")
    export.add_path("run", "RUN", "a run folder")
    export.add_path("file", "FILE", "its ending says the format")
    export.add_words("a column's value to keep")
    export.add_argument(
        "--frame",
        choices=["searches", "iterations", "games", "moves", "positions"],
        help="the one for a .csv or .parquet file",
    )

    tree = command("tree", "draw the tree that a small search explores", _TREE_HELP)
    tree.add_words("game, position and agent")
    tree.add_path("--svg", "FILE", "also write it as a drawing")
    tree.add_path("--png", "FILE", "also write it as an image")
    tree.add_path("--pdf", "FILE", "also write a slide for each pass")
    tree.add_path("--html", "FILE", "also write a page that steps")
    tree.add_flag("--steps", "give the PDF a slide for each step")
    tree.add_argument("--names", metavar="A,B,C", help="name the nodes, level by level; or auto")
    tree.add_flag("--exercise", "hide the values and the cut-offs")
    tree.add_argument("--order", choices=["pre", "in", "post"], help="list the nodes in this order")
    tree.add_argument(
        "--max-nodes", type=int, default=300, metavar="N", help="refuse a larger tree (300)"
    )

    check = command("check", "check a game's rules, or a student's search", _CHECK_HELP)
    check.add_words("game, or agent.algorithm")
    check.add_argument("--like", metavar="SEARCH", help="minimax, alphabeta or expectimax")
    check.add_flag("--chance", "use trees with dice")
    check.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONVENTION",
        help="strict, non-strict, fail-soft, fail-hard or move",
    )
    check.add_path("--gradescope", "FILE", "also write a results.json")

    for parser in (run, search, play, tree, check):
        parser.add_flag("--trust", "run a run folder's code, and engines that a file names")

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
    init.add_path("folder", "FOLDER", "where it goes")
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

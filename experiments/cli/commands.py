"""A function for each command.

Results go to standard output, and all else to standard error.
"""

import atexit
import contextlib
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.runs.format import CONFIG, RunFolderError
from analysis.wording import printable
from experiments.child_processes import WorkerError
from experiments.cli.arguments import BAD_INPUT, DONE, FAILED, INTERRUPTED
from experiments.progress import note
from search import InputError, check_game
from search.plugins.jit.ownership import MODULE_PREFIX
from search.validation import number, whole_number

if TYPE_CHECKING:
    from analysis.report.sections import Exports
    from experiments.planning.study import Study


@atexit.register
def _exit_quickly() -> None:
    """Spare Python its last collection, unless a plug-in may have left a file for that to close."""
    if not any(name.startswith(MODULE_PREFIX) for name in sys.modules):
        gc.freeze()


def dispatch(command: str, arguments: Namespace) -> int:
    try:
        return {
            "run": _run,
            "report": _report,
            "reproduce": _reproduce,
            "search": _search,
            "play": _play,
            "replay": _replay,
            "export": _export,
            "tree": _tree,
            "check": _check,
            "list": _list,
            "init": _init,
        }[command](arguments)
    except BrokenPipeError:
        raise
    except (InputError, RunFolderError, WorkerError, OSError) as error:
        print("plylab:", printable(str(error)), file=sys.stderr)
        return BAD_INPUT if isinstance(error, ValueError) else FAILED


def _run(arguments: Namespace) -> int:
    from experiments.config.loading import load_experiment

    words = arguments.words
    # Not Path.is_file, which raises on an override too long to be a file's name.
    named = bool(words) and (os.path.isfile(words[0]) or not {"=", "~"} & set(words[0]))  # noqa: PTH113
    if named and arguments.config_name:
        raise InputError(f"{words[0]} and --config-name each name the experiment; keep one")
    source = words[0] if named else arguments.config_name
    if arguments.cfg or arguments.info:
        from experiments.cli.config_text import print_config

        print_config(source, words[named:], arguments.config_dir, arguments.info, arguments.cfg)
        return DONE
    experiment = load_experiment(
        source, words[named:], config_dirs=arguments.config_dir, trust=arguments.trust
    )
    if arguments.dry_run:
        from experiments.cli.printing import print_plan
        from experiments.planning.engines import with_engines
        from experiments.planning.preflight import cautions

        if arguments.trust or not experiment.untyped_commands:
            with_engines(experiment, trust=True)
        else:
            commands = ", ".join(sorted(experiment.untyped_commands))
            note(f"note: only --trust would start {commands}")
        print_plan(experiment)
        for caution in cautions(experiment):
            note(caution)
        return DONE

    from experiments.sweep import sweep

    way_on = f"finished trials are kept in {experiment.out}; run the same command again to resume"
    try:
        sweep(experiment, arguments.trust, is_to_report=True)
        return _write_report(experiment.out, experiment.studies)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"; {way_on}") from None
    except BrokenPipeError:
        raise
    except (OSError, WorkerError) as error:  # such as a full disk
        raise OSError(f"{error}; {way_on}") from None


def _report(arguments: Namespace) -> int:
    from analysis.report.sections import Exports

    exports = Exports(list(dict.fromkeys(arguments.pdf)), arguments.latex)
    if len(arguments.runs) == 1:
        if arguments.out:
            raise InputError("--out is for comparing several runs; one run's report goes into it")
        from experiments.config.loading import load_experiment
        from experiments.storage.adding_hypotheses import update_hypotheses

        (folder,) = arguments.runs
        update_hypotheses(folder, arguments.hypotheses)
        studies = load_experiment(folder / CONFIG, trust=True).studies if arguments.trust else ()
        return _write_report(folder, studies, exports)
    if arguments.hypotheses:
        raise InputError("--hypotheses is for one run; add them to each, and then compare")
    from analysis.report.comparison import write_comparison
    from experiments.cli.report_text import print_comparison

    comparison = write_comparison(arguments.runs, arguments.out, exports)
    print_comparison(comparison)
    return FAILED if comparison.any_failed else DONE


def _reproduce(arguments: Namespace) -> int:
    from experiments.cli.printing import print_reproduction
    from experiments.reproduction import reproduce

    outcome = reproduce(
        arguments.run, arguments.words, sample=arguments.sample, trust=arguments.trust
    )
    print_reproduction(outcome)
    return DONE if outcome.checked and not (outcome.differing or outcome.damaged) else FAILED


def _write_report(
    folder: Path, studies: "Sequence[Study]", exports: "Exports | None" = None
) -> int:
    from experiments.cli.report_text import TerminalAnswer
    from experiments.reporting import report_on

    answer = TerminalAnswer()
    report = report_on(folder, studies, exports, answer.begin)
    answer.finish(report)
    return FAILED if report.coverage["failed"].any() else DONE


@contextlib.contextmanager
def _guarded(words: list[str]) -> Iterator[list[str]]:
    """Guard a command that runs no sweep against hangs, and yield the words that it is to read."""
    from experiments.config.composing.overrides import parse_overrides
    from experiments.config.keys import PATIENCE
    from experiments.config.loading import patience_in
    from experiments.watchdog import watching_users_code

    with watching_users_code(patience_in(parse_overrides(words))):
        yield [word for word in words if word.partition("=")[0] != PATIENCE]


def _search(arguments: Namespace) -> int:
    from experiments.cli.watching.live_search import show_search
    from experiments.config.studies.single_trial import load_single_search

    with _guarded(arguments.words) as words:
        search = load_single_search(words, arguments.config_dir, arguments.trust)
        return DONE if show_search(search, arguments.json) else INTERRUPTED


def _play(arguments: Namespace) -> int:
    from experiments.cli.screen import check_output
    from experiments.cli.watching.play import play
    from experiments.config.studies.single_trial import load_single_game

    check_output("html", arguments.html)
    with _guarded(arguments.words) as words:
        setup = load_single_game(words, arguments.config_dir, arguments.trust)
        play(setup, arguments.html, _delay(arguments))
    return DONE


def _replay(arguments: Namespace) -> int:
    from experiments.cli.screen import check_output
    from experiments.cli.watching.replay import replay

    check_output("html", arguments.html)
    delay = _delay(arguments) or 0
    replay(arguments.run, arguments.words, arguments.html, delay, arguments.why, arguments.trust)
    return DONE


def _export(arguments: Namespace) -> int:
    from experiments.cli.export import export

    export(arguments.run, arguments.file, arguments.words, arguments.frame)
    return DONE


def _delay(arguments: Namespace) -> float | None:
    return None if arguments.delay is None else number("--delay", arguments.delay, 0, 3600)


def _tree(arguments: Namespace) -> int:
    from experiments.cli.screen import check_output
    from experiments.cli.trees.command import Files, TreeOptions, show_tree

    files = {flag: getattr(arguments, flag) for flag in Files._fields}
    for flag, path in files.items():
        check_output(flag, path)
    most_nodes = whole_number("--max-nodes", arguments.max_nodes, 1, 10**5)
    names = [name.strip() for name in arguments.names.split(",")] if arguments.names else []
    options = TreeOptions(arguments.order, arguments.exercise, most_nodes, names, arguments.steps)
    with _guarded(arguments.words) as words:
        show_tree(words, arguments.config_dir, options, Files(**files), arguments.trust)
    return DONE


def _check_homework(arguments: Namespace) -> int:
    from experiments.cli.homework.command import check_homework
    from experiments.cli.screen import check_output
    from search.homework.marking import Homework

    if not arguments.like:
        raise InputError("say what the code is to be like: --like minimax, alphabeta or expectimax")
    check_output("gradescope", arguments.gradescope, ".json")
    task = Homework(arguments.like, arguments.chance, tuple(arguments.require))
    have_passed = check_homework(arguments.words, task, arguments.gradescope, arguments.trust)
    return DONE if have_passed else FAILED


def _check(arguments: Namespace) -> int:
    flags = (arguments.like, arguments.chance, arguments.require, arguments.gradescope)
    if any(flags) or any(word.startswith("agent.") for word in arguments.words):
        return _check_homework(arguments)
    from experiments.config.studies.single_trial import load_game

    with _guarded(arguments.words) as words:
        game = load_game(words, arguments.config_dir, arguments.trust)
        faults = check_game(game)
    print("\n".join(map(printable, faults or [f"{game.name} keeps the contract"])))
    return FAILED if faults else DONE


def _list(arguments: Namespace) -> int:
    from experiments.cli.catalog import print_catalog

    print_catalog(arguments.config_dir)
    return DONE


def _init(arguments: Namespace) -> int:
    from experiments.cli.starter import write_project

    print("\n".join(map(printable, write_project(arguments.folder))))
    return DONE

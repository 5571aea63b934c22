"""What each command does. Results go to standard output, and all else to standard error."""

import contextlib
import json
import os
import sys
from argparse import Namespace
from pathlib import Path

from analysis.run_format import RunFolderError
from experiments.cli import BAD_INPUT, DONE, FAILED
from experiments.ray_setup import RayError
from experiments.terminal import note, printable
from search import InputError, check_game
from search.searcher import Searcher


def dispatch(command: str, arguments: Namespace) -> int:
    try:
        return {
            "run": _run,
            "report": _report,
            "reproduce": _reproduce,
            "search": _search,
            "check": _check,
            "list": _list,
        }[command](arguments)
    except BrokenPipeError:
        raise
    except (InputError, RunFolderError, RayError, OSError) as error:
        print("plylab:", printable(str(error)), file=sys.stderr)
        return BAD_INPUT if isinstance(error, ValueError) else FAILED


def _run(arguments: Namespace) -> int:
    from experiments.config.experiment import load_experiment

    words = arguments.words
    # Not Path.is_file, which raises on an override too long to be a file's name.
    named = bool(words) and (os.path.isfile(words[0]) or not {"=", "~"} & set(words[0]))  # noqa: PTH113
    experiment = load_experiment(words[0] if named else "quickstart", words[named:])
    if arguments.cfg:
        print(experiment.config, end="")
        return DONE
    if arguments.dry_run:
        from experiments.cautions import cautions
        from experiments.listings import print_plan

        print_plan(experiment)
        for caution in cautions(experiment):
            note(caution)
        return DONE

    from experiments.sweep import sweep

    way_on = f"finished trials are kept in {experiment.out}, and the same command goes on"
    try:
        sweep(experiment)
        return _write_report(experiment.out)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"; {way_on}") from None
    except BrokenPipeError:
        raise
    except (OSError, RayError) as error:  # such as a full disk
        raise OSError(f"{error}; {way_on}") from None


def _report(arguments: Namespace) -> int:
    if len(arguments.runs) == 1:
        if arguments.out:
            raise InputError("--out is for comparing several runs; one run's report goes into it")
        return _write_report(arguments.runs[0])
    from analysis.comparison import write_comparison
    from experiments.listings import print_comparison

    comparison = write_comparison(arguments.runs, arguments.out)
    print_comparison(comparison)
    return FAILED if comparison.any_failed else DONE


def _reproduce(arguments: Namespace) -> int:
    from experiments.listings import print_reproduction
    from experiments.reproduction import reproduce

    outcome = reproduce(
        arguments.run, arguments.words, sample=arguments.sample, trust=arguments.trust
    )
    print_reproduction(outcome)
    return DONE if outcome.checked and not (outcome.differing or outcome.damaged) else FAILED


def _write_report(folder: Path) -> int:
    from analysis.report import write_report
    from experiments.listings import print_report

    report = write_report(folder)
    print_report(report)
    return FAILED if report.coverage["failed"].any() else DONE


def _search(arguments: Namespace) -> int:
    from experiments.config.single import load_single_search

    game, position, agent, seed = load_single_search(arguments.words)
    searcher = Searcher(agent, game)
    if reason := searcher.why_interpreted:
        print(f"note: running interpreted: {reason}", file=sys.stderr)
    with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print
        fields = dict(vars(searcher.search(game.position(position), seed)))
    if fields["why_interpreted"] != reason:
        print(f"note: ran interpreted: {fields['why_interpreted']}", file=sys.stderr)
    fields["iterations"] = [iteration._asdict() for iteration in fields["iterations"]]
    fields = {"position": position, **fields}
    if arguments.json:
        print(json.dumps(fields))
    else:
        from experiments.listings import print_search

        print_search(fields)
    return DONE


def _check(arguments: Namespace) -> int:
    from experiments.config.single import load_game

    game = load_game(arguments.words)
    faults = check_game(game)
    print("\n".join(faults) or f"{game.name} keeps the contract")
    return FAILED if faults else DONE


def _list(arguments: Namespace) -> int:
    from experiments.listings import print_catalog

    print_catalog()
    return DONE

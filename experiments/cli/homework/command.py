"""Check one submission or a class's, and write what the teacher has asked for."""

import contextlib
import csv
import dataclasses
import glob
import io
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from analysis.runs.format import FEEDBACK, MANIFEST, check_output_path, write_atomically
from analysis.wording import file_stems, plural
from experiments.cli.homework.feedback import page_of, text_of
from experiments.cli.homework.processes import verdicts_on
from experiments.cli.screen import Screen, aligned, save
from experiments.config.composing import values
from experiments.config.composing.overrides import parse_overrides
from experiments.config.grid.plugins import PluginReader
from experiments.config.grid.reading import Reading, Surroundings
from experiments.config.studies.submissions import entries_of
from experiments.formats.archives import through_zips
from experiments.progress import note
from search import InputError
from search.homework.marking import Homework
from search.homework.verdicts import LOAD, Verdict
from search.plugins.definitions import plugin_from
from search.plugins.sources import Plugin, file_in
from search.validation import Key, user_path

GRADES = "grades.csv"
_MOST_ENTRIES = 5000
_CODE_KEYS, _OPTION = ("agent.algorithm", "agent.player"), "agent.options."


def check_algorithm(
    algorithm: str | Callable[..., object],
    like: str,
    *,
    chance: bool = False,
    require: str | Iterable[str] = (),
    options: Mapping[str, object] | None = None,
) -> Verdict:
    """Check a function, a class or `"FILE.py:name"`, as `plylab check --like` does.

    The result is true if the code passes. Its `explanation` is what the command would print, its
    `fault` says what kind of thing went wrong, and its `mistake` names a classic one.
    """
    task = Homework(like, chance, (require,) if isinstance(require, str) else tuple(require))
    key = _CODE_KEYS[0]
    plugin = (
        _read(key, algorithm, False) if isinstance(algorithm, str) else plugin_from(key, algorithm)
    )
    ((_, verdict),) = verdicts_on([plugin], options or {}, task)
    return dataclasses.replace(verdict, explanation=text_of(verdict, like))


def check_homework(words: list[str], task: Homework, gradescope: Path | None, trust: bool) -> bool:
    """Return whether every submission has passed."""
    given = parse_overrides(words)
    out = user_path(str(text)) if (text := given.pop("out", None)) else None
    options = {
        key.removeprefix(_OPTION): values.scalar(key, given.pop(key))
        for key in list(given)
        if key.startswith(_OPTION)
    }
    if len(given) != 1 or not given.get(key := next(iter(given))) or key not in _CODE_KEYS:
        raise InputError(
            "--like needs the code to check, as in agent.algorithm=hw.py:alphabeta; its only other "
            "keys are agent.options.NAME and out"
        )
    spec = str(given[key]).strip("'\"")
    file = file_in(key, spec)
    is_class = glob.has_magic(file) and not through_zips(user_path(file)).is_file()
    try:
        entries = _entries(key, spec) if is_class else {Path(file).stem: spec}
        plugins = [_read(key, entry, trust) for entry in entries.values()]
    except InputError as error:
        if gradescope:  # where a student who has misnamed the file must still be told
            save(gradescope, _for_gradescope(Verdict(False, str(error), LOAD), task.like))
        raise
    if gradescope and len(entries) > 1:
        raise InputError(f"--gradescope is for one submission, and {len(entries)} match")
    out = out or (Path("grades") if is_class else None)
    if out:
        _check_out(out)

    by_place = dict(verdicts_on(plugins, options, task))
    verdicts = {name: by_place[place] for place, name in enumerate(entries)}
    if out:
        _write_grades(out, entries, verdicts, task.like)
    if gradescope:
        save(gradescope, _for_gradescope(by_place[0], task.like))
    _print(verdicts, task.like, is_class)
    return all(verdicts.values())


def _entries(key: str, spec: str) -> dict[str, str]:
    reading = Reading(Surroundings())
    entries = entries_of(reading, spec, (), _MOST_ENTRIES, Key(key))
    for line in reading.surroundings.folders.notes:
        note(line)
    return entries


def _read(key: str, spec: str, trust: bool) -> Plugin:
    """A syntax error waits until the file is loaded, so that it stops nobody else."""
    path = through_zips(user_path(file_in(key, spec)))
    plugin = PluginReader(trust).read(key, spec, path, is_player=True, is_from_a_run=False)
    return Plugin.of(f"{path.name}:{plugin.name}", plugin.code)  # no message shows a folder


def _check_out(out: Path) -> None:
    check_output_path(out / GRADES)
    has_other_pages = (out / FEEDBACK).exists() and not (out / GRADES).exists()
    if (out.exists() and not out.is_dir()) or (out / MANIFEST).exists() or has_other_pages:
        raise InputError(Key("out"), f"={out} is a file, or holds other work; give a new folder")


def _write_grades(
    out: Path, specs: Mapping[str, str], verdicts: Mapping[str, Verdict], like: str
) -> None:
    """The pages of the last check in this folder go, so that none can be sent in error."""
    (out / FEEDBACK).mkdir(parents=True, exist_ok=True)
    with (
        contextlib.suppress(FileNotFoundError),
        (out / GRADES).open(encoding="utf-8-sig", errors="replace") as old,
    ):
        for name in [row.get("page") or "" for row in csv.DictReader(old)]:
            if name.endswith(".html"):
                (out / FEEDBACK / Path(name).name).unlink(missing_ok=True)
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    table.writerow(["entry", "passed", "fault", "mistake", "explanation", "page", "path"])
    for (name, verdict), stem in zip(verdicts.items(), file_stems(verdicts), strict=True):
        write_atomically(
            out / (page := f"{FEEDBACK}/{stem}.html"),
            page_of(name, verdict, like).encode(errors="replace"),
        )
        path = specs[name].rpartition(":")[0]
        path = f"./{path}" if path[0] in "=+-@" else path  # which a spreadsheet would work out
        found = [verdict.passed, verdict.fault, verdict.mistake, verdict.explanation]
        table.writerow([name, *found, page, path])
    save(out / GRADES, text.getvalue().encode(errors="replace"))


def _for_gradescope(verdict: Verdict, like: str) -> str:
    test = {
        "name": like,
        "status": "passed" if verdict else "failed",
        "score": int(verdict.passed),
        "max_score": 1,
        "output": text_of(verdict, like),
        "output_format": "text",
    }
    return json.dumps({"tests": [test]}, indent=2) + "\n"


def _print(verdicts: Mapping[str, Verdict], like: str, is_class: bool) -> None:
    screen = Screen()
    faults = aligned((name, found.mistake or found.fault or "") for name, found in verdicts.items())
    for (name, verdict), fault in zip(verdicts.items(), faults, strict=True):
        word = ("passes", "bold green") if verdict else ("fails ", "bold red")
        if is_class:
            screen.say(word, "  ", fault)
            continue
        screen.say(f"{name} ", word)
        for line in text_of(verdict, like).splitlines():
            screen.say(line)
    if is_class:
        passed = sum(map(bool, verdicts.values()))
        screen.say(f"{passed} of {plural(len(verdicts), 'submission')} pass.")

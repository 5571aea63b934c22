"""Each file in a tournament gets a page to send to its author, with nothing of anyone else's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

import pandas as pd

from analysis.replays.game_records import GameRecord, Turn, ending_text
from analysis.replays.stored_games import Illustrate, Row, from_both_sides, titled_record
from analysis.replays.value_text import outcome_of, value_text
from analysis.report.outputs import Outputs
from analysis.report.study_kinds import StudyResults
from analysis.report.templating import render
from analysis.report.viewer import viewer_data
from analysis.row_types import Scalar
from analysis.runs.factors import plain_rows
from analysis.runs.format import FEEDBACK
from analysis.runs.loading import RunOnDisk
from analysis.runs.trial_rows import TrialRows
from analysis.tables.tournaments import Event
from analysis.wording import SIDES, file_stems

_GAMES_A_PAGE = 12
_ABSOLUTE_FOLDERS = re.compile(r"""(?<![\w.)\]/])/(?:[^/\s'"]+/)+""")
_GAME = ["trial", "moved_first"]
_ABOUT_A_SIDE = ["agent_name", "opponent_name", "score", "fault_side"]
_OF_A_MOVE = [*_GAME, "ply", "side", "move", "value", "depth", "nodes", "stop", "mistake"]
_OF_A_MOVE += ["true_value", "move_value"]


def write_feedback(
    outputs: Outputs,
    folder: Path,
    run: RunOnDisk,
    studies: Iterable[StudyResults],
    illustrate: Illustrate,
) -> None:
    parts: dict[str, list[_FeedbackSource]] = defaultdict(list)
    for study in studies:
        if events := [event for event in study.events if "path" in event.standings]:
            tournament = _FeedbackSource(folder, run, study, events, illustrate)
            for name in tournament.files:
                parts[name].append(tournament)
    for (name, tournaments), stem in zip(parts.items(), file_stems(parts), strict=True):
        sections = [tournament.section_for(name) for tournament in tournaments]
        page = render("feedback.html", name=name, run=run.manifest["name"], sections=sections)
        outputs.write(f"{FEEDBACK}/{stem}.html", page.encode())


class _FeedbackSource:
    """What one tournament has to tell each of its entries."""

    def __init__(
        self,
        folder: Path,
        run: RunOnDisk,
        study: StudyResults,
        events: list[Event],
        illustrate: Illustrate,
    ) -> None:
        self._illustrate, self._study = illustrate, study.plan.name
        standings = pd.concat(event.standings for event in events).dropna(subset="path")
        self.files = dict(zip(standings["name"], standings["path"], strict=True))
        self._events = [
            (event.name, event.baseline, _by_name(event.standings), _by_name(event.results))
            for event in events
        ]
        self._public = _public_names(events, self.files)

        games = TrialRows(folder, run.manifest, "match", {"study": [self._study]}).main()
        views = from_both_sides(games[[*_ABOUT_A_SIDE, "fault"]].reset_index(names="row"))
        views = views[views["agent_name"].isin(self.files)]
        views = views.assign(fault=views["fault"].where(views["fault_side"] == "agent"))
        self._faults = views.groupby(["agent_name", "fault"], observed=True).size().to_dict()
        shown = _most_telling(views)
        self._shown = _by_name(shown.rename(columns={"agent_name": "name"}))
        rows = games.loc[shown["row"].unique()]
        self._games = dict(zip(rows.index, plain_rows(rows), strict=True))
        stored = TrialRows(folder, run.manifest, "match", {"trial": set(rows["trial"])})
        stored.main(["trial"])
        self._moves: dict[tuple[Scalar, Scalar], list[Row]] = defaultdict(list)
        for move in plain_rows(stored.detail(_OF_A_MOVE)):
            if move["stop"] != "guard":
                self._moves[move["trial"], move["moved_first"]].append(move)

    def section_for(self, name: str) -> dict[str, object]:
        records, faults = [], {}
        for view in self._shown.get(name, []):
            game = self._games[view["row"]]
            if record := self._record(name, view, game):
                records.append(record)
            if view["fault"] and view["fault"] not in faults:
                faults[view["fault"]] = {
                    "games": self._faults[name, view["fault"]],
                    "detail": self._private(name, game["fault_detail"] or game["error"]),
                    "trace": self._private(name, game["fault_trace"]),
                    "position": game["moves"] or game["opening"],
                    "viewer": [viewer_data(record, True) | {"starts_at_end": True}]
                    if record
                    else [],
                }
        return {
            "study": self._study,
            "path": PurePath(self.files[name]).name,
            "events": list(self._results_of(name)),
            "faults": faults,
            "games": [viewer_data(record, True) for record in records],
        }

    def _private(self, name: str, message: Scalar) -> str:
        """Take the teacher's folders out of a message."""
        folder = PurePath(self.files[name]).parent
        text = str(message or "")
        return _ABSOLUTE_FOLDERS.sub("", text.replace(f"{folder}/", "") if folder.parts else text)

    def _results_of(self, name: str) -> Iterator[dict[str, object]]:
        for title, baseline, standings, results in self._events:
            matches: list[Row] = [
                match | {"against": self._public[match["against"]]}
                for match in results.get(name, [])
            ]
            matches.sort(key=lambda match: (-match["score"], match["against"]))
            for standing in standings.get(name, []):
                zero = self._public[baseline] if baseline else "the mean"
                yield {"name": title, "zero": zero, "standing": standing, "matches": matches}

    def _record(self, name: str, view: Row, game: Row) -> GameRecord | None:
        opponent, moves = (
            self._public[view["opponent_name"]],
            self._moves[game["trial"], game["moved_first"]],
        )
        names = (opponent, name) if view["is_swapped"] else (name, opponent)
        players = dict(zip(SIDES, names, strict=True))
        try:
            record = titled_record(f"Against {opponent}.", players, game, moves, self._illustrate)
        except (ValueError, TypeError):  # rows that are no game must not cost the whole report
            return None
        told = game | {"fault_side": view["fault_side"]}
        if view["fault_side"] != "agent":
            told |= dict.fromkeys(["fault_detail", "error"], "through no fault of yours.")
        ending = self._private(name, ending_text(told))
        record = record.with_sides_swapped(ending) if view["is_swapped"] else record
        record.ending = ending or (_why_lost(record.turns) if record.score == 0 else "")
        return record


def _why_lost(turns: list[Turn]) -> str:
    """Say where a game that ended by its rules went wrong, as far as its searches show."""
    yours, last = "", ""
    for ply, turn in enumerate(turns, 1):
        last = f"{turn.move} at ply {ply}"
        if turn.side == "agent" and turn.mistake:
            return f"Your {last} {turn.mistake}."
        yours = last if turn.side == "agent" else yours
        if turn.side == "opponent" and turn.value and outcome_of(turn.value) == "win":
            after = f"After your {yours}" if yours else "From the opening"
            return f"{after}, the opponent saw a forced {value_text(turn.value)}."
    return f"The game ended with {last}, and its rules gave the opponent the win."


def _by_name(table: pd.DataFrame) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in plain_rows(table):
        rows[str(row["name"])].append(row)
    return rows


def _public_names(events: list[Event], files: dict[str, str]) -> dict[str, str]:
    """A file's name may be a student's, unless it is the baseline or one that a class is set."""
    met = pd.concat(event.results for event in events).groupby("name")["against"].nunique()
    baselines = {event.baseline for event in events}
    names = {name: name for event in events for name in event.standings["name"]}
    private = (
        name for name in files if name not in baselines and met.get(name, 0) <= 2 * met.median()
    )
    return names | dict.fromkeys(private, "another entry")


def _most_telling(views: pd.DataFrame) -> pd.DataFrame:
    """Choose each entry's games: one of each fault, then each result against each opponent."""
    is_new_fault = views["fault"].notna() & ~views.duplicated(["agent_name", "fault"])
    repeats = [
        views.groupby(["agent_name", *keys], dropna=False, observed=True).cumcount()
        for keys in (["opponent_name", "score"], ["score"])
    ]
    ranked = views.assign(is_old=~is_new_fault, of_match=repeats[0], of_result=repeats[1])
    ranked = ranked.sort_values(["is_old", "of_match", "of_result"], kind="stable")
    return ranked.groupby("agent_name", observed=True).head(_GAMES_A_PAGE)

"""The figures of the claims on strength."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.claims.as_hypotheses import hypothesis_of
from analysis.claims.outcomes import Outcome
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import title


def _perfect_play_draws(table: pd.DataFrame) -> Chart:
    predicted = {
        "won": {"perfect against perfect": 0},
        "drawn": {"perfect against perfect": 1},
        "lost": {"perfect against perfect": 0, "perfect against random": 0},
    }
    return Chart(
        "perfect_play_draws",
        "How the games ended for the player named first, with 95% intervals. Each player moves "
        "first in half of them.",
        pd.concat(
            points_of(table, "players", name).assign(
                series=name, predicted=table["players"].map(expected)
            )
            for name, expected in predicted.items()
        ),
        x_title="players",
        y_title="share of games",
        y_range=(-0.05, 1.05),
    )


def _limits_cause_mistakes(limit: str, cells: pd.DataFrame) -> Chart:
    cells = cells[cells["level"] < math.inf]
    return Chart(
        f"limits_cause_mistakes.{limit}",
        "The share of moves that worsen the solved outcome, with its 95% interval. The dotted "
        "line is perfect play.",
        points_of(cells, "level", "mistake_rate").assign(series=cells["scope"]),
        x_title=title(f"agent_{limit}"),
        y_title="mistakes a move",
        log_x=limit != "depth",
        references=(0,),
    )


def _time_beats_fixed_depth(table: pd.DataFrame) -> Chart:
    table = table.dropna(subset="cost_ratio")
    return Chart(
        "time_beats_fixed_depth",
        "The agent's score, with its 95% interval, by what it cost. The claim is that each line "
        "passes above the crossing of the dotted ones.",
        points_of(table, "cost_ratio", "score").assign(
            series=table["scope"], panel=table["contest"]
        ),
        x_title="measured cost a game, over the opponent's",
        y_title="score",
        log_x=True,
        references=(0.5,),
        x_reference=1,
    )


def _evaluator_accuracy(number: int, cells: pd.DataFrame) -> Chart:
    cells = cells.iloc[::-1]  # the legend then runs as the points do
    return Chart(
        f"evaluator_accuracy.{number}",
        "Each evaluator's Elo against one opponent at equal depth, by its accuracy. Both have 95% "
        "intervals.",
        points_of(cells, "accuracy", "elo").assign(
            series=cells["evaluator"],
            panel=cells["scope"],
            x_low=cells["accuracy_low"],
            x_high=cells["accuracy_high"],
        ),
        x_title="accuracy: share of moves at depth 1 that keep the outcome",
        y_title="Elo",
        series_title="evaluator",
        references=(0,),
    )


def _evaluator_speed(table: pd.DataFrame) -> Chart:
    table = table.dropna(subset="plies_lost")
    return Chart(
        "evaluator_speed",
        "The costly evaluator's score at equal time, with its 95% interval, by the depth that it "
        "loses. The claim is that every line passes below the crossing of the dotted ones.",
        points_of(table, "plies_lost", "score").assign(series=table["scope"]),
        x_title="depth lost to the cheap evaluator (plies)",
        y_title="score",
        references=(0.5,),
        x_reference=1,
        y_range=(-0.03, 1.03),
        ordered_series=True,
    )


def _quiescence(
    table: pd.DataFrame, changes: pd.DataFrame, remedies: pd.DataFrame | None = None
) -> list[Chart]:
    charts = [
        Chart(
            "quiescence",
            "The share of moves that worsen the solved outcome, with its 95% interval.",
            points_of(table, "scope", "mistake_rate").assign(series=table["state"]),
            x_title="game",
            y_title="mistakes a move",
            references=(0,),
        ),
        Chart(
            "quiescence.changes",
            "How often each depth changes the best move, with the 95% interval.",
            points_of(changes, "d", "changed").assign(series=changes["scope"]),
            x_title="depth (plies)",
            y_title="share of positions",
            references=(0,),
        ),
    ]
    if remedies is not None:
        points = points_of(remedies, "cost_ratio", "elo")
        charts.append(
            Chart(
                "quiescence.remedies",
                "What each remedy gains and costs against the same agent without it, with 95% "
                "intervals.",
                points.assign(series=remedies["setting"], panel=remedies["scope"]),
                x_title="nodes a game, over the opponent's",
                y_title="Elo",
                log_x=True,
                references=(0,),
                x_reference=1,
            )
        )
    return charts


def _pathology(table: pd.DataFrame) -> Chart:
    return Chart(
        "pathology",
        "The share of all the positions in which a mistake is made, with its 95% interval.",
        points_of(table, "d", "mistake_rate").assign(series=table["scope"]),
        x_title="depth (plies)",
        y_title="mistakes a move",
    )


def _rescaling(table: pd.DataFrame) -> Chart:
    return Chart(
        "rescaling",
        "The share of searches whose move changes when each score is cubed. With one outcome there "
        "is no chance.",
        pd.DataFrame({"x": table["outcomes"], "y": table["share"], "series": ""}),
        x_title="outcomes of a roll",
        y_title="moves changed",
    )


def _rising_score(
    claim_id: str, factor: str, plotted: Mapping[str, pd.DataFrame]
) -> Iterator[Chart]:
    is_depth = factor == "agent_depth"
    for kind, table in plotted.items():
        family = table["game"].str.split().str[0]
        names = (table["game"] + ", " + table["series"]).str.removesuffix(", ")
        panels = family if family.nunique() > 1 else ""
        if table["game"].nunique() == 1:
            names = table["series"]
        table = table.assign(series=names, panel=panels)
        style: dict[str, Any] = {"x_title": title(factor), "log_x": not is_depth}
        if kind == "ladders":
            caption = "The Elo of each limit over its own opponent, with its 95% interval."
            points = points_of(table, factor, "elo")
            yield Chart(
                f"{claim_id}.ladder", caption, points, y_title="Elo", references=(0,), **style
            )
            continue
        yield Chart(
            claim_id,
            "The score against a fixed opponent, with its 95% interval. The dotted line is an even "
            "match.",
            points_of(table, factor, "score"),
            y_title="score",
            references=(0.5,),
            y_range=(-0.03, 1.03),
            **style,
        )
        if not is_depth:
            caption = "The mean depth completed, over the moves that no proof cut short."
            points = points_of(table, factor, "depth_reached")
            yield Chart(f"{claim_id}.depth", caption, points, y_title="depth (plies)", **style)


def strength_charts(outcome: Outcome) -> list[Chart]:
    if (table := outcome.table).empty:
        return []
    if outcome.id in ("depth_wins", "time_wins"):
        return list(_rising_score(outcome.id, str(hypothesis_of(outcome.id).axis), outcome.plotted))
    if outcome.id == "limits_cause_mistakes":
        return [_limits_cause_mistakes(*each) for each in table.groupby("limit")]
    if outcome.id == "evaluator_accuracy":
        games = enumerate(table.groupby("scope", sort=False), 1)
        return [_evaluator_accuracy(number, cells) for number, (_, cells) in games]
    if outcome.id == "quiescence":
        return _quiescence(table, **outcome.more_tables)
    return [_ONE_CHART[outcome.id](table)]


_ONE_CHART = {
    "perfect_play_draws": _perfect_play_draws,
    "time_beats_fixed_depth": _time_beats_fixed_depth,
    "evaluator_speed": _evaluator_speed,
    "pathology": _pathology,
    "rescaling": _rescaling,
}

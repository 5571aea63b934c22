"""The report's statistics and figures, for a run that has been loaded."""

import dataclasses
import functools
import itertools
import json
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis import claims
from analysis.claims.forms import judge, stored_subject
from analysis.figures.charts import readable
from analysis.figures.drawing import draw, draw_into
from analysis.figures.study_charts import study_charts
from analysis.findings.predictions import with_predictions
from analysis.hypotheses.checks import check_hypothesis, check_study
from analysis.hypotheses.reading import read_hypothesis
from analysis.notebook_html import notebook_html
from analysis.report.claims.claim import Claim
from analysis.report.table_text import as_text
from analysis.runs import early_releases
from analysis.runs.factors import factors_of
from analysis.runs.format import COLUMNS, trial_kind_of
from analysis.runs.layouts import read_layout
from analysis.runs.loading import Run, in_one_piece
from analysis.runs.pairing import pairs_of
from analysis.runs.users_rows import tidied, with_plain_index
from analysis.tables.summaries import cell_table, interval_columns
from analysis.tables.tournaments import Event, event_charts, events
from analysis.traits import Traits
from analysis.vocabulary import MOVE_COSTS, PLOTTED


def check_claims(run: Run, hypotheses: Mapping[str, object] | None = None) -> dict[str, Claim]:
    """Return the claims by id. Each has `verdict`, `parts`, `findings`, `table` and `figures()`.

    The run's own hypotheses are among them. Further `hypotheses` have the keys of a config's.
    """
    if not isinstance(run, Run):
        raise ValueError(
            "give a run from load_run; for some of its rows, dataclasses.replace(run, games=rows)"
        )
    if not run.has_all_columns:
        raise ValueError("claims need all the columns; load the run without `columns`")
    run = dataclasses.replace(
        run,
        searches=tidied(run.searches),
        games=tidied(run.games),
        iterations=with_plain_index(run.iterations),
        moves=with_plain_index(run.moves),
    )
    found = {outcome.id: Claim(outcome) for outcome in claims.check_claims(run)}
    for name, fields in (hypotheses or {}).items():
        hypothesis = read_hypothesis(name, fields)
        check_study(hypothesis, run.studies)
        check_hypothesis(hypothesis, stored_subject(run, hypothesis.study))
        found[name] = Claim(judge(run, hypothesis, stated_before_rows=False))
    return found


def summarize(rows: pd.DataFrame, moves: pd.DataFrame | None = None) -> pd.DataFrame:
    """Summarise any rows of `run.searches` or `run.games`, with a row for each cell.

    The keys that vary come first, and then the result: the score and Elo, or the nodes and
    time. A column that ends in `_low` or `_high` is an end of a 95% interval. With `run.moves`,
    games get each side's nodes, depth and seconds for a move.
    """
    if not isinstance(rows, pd.DataFrame) or "trial_seed" not in rows:
        raise ValueError("give rows of run.searches or run.games, with all their columns")
    traits, rows = _traits(rows), tidied(rows)
    counters = _counters(rows)
    rows = pairs_of(rows, traits) if trial_kind_of(rows) == "match" else rows
    pieces = None if moves is None else functools.partial(in_one_piece, with_plain_index(moves))
    tables = [
        cell_table(of_study, counters, moves=pieces).assign(study=name)
        for name, of_study in rows.groupby("study", observed=True)
    ]
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True)
    results = ["score", "elo"] if "score" in table else ["nodes", "seconds", "depth"]
    first = [
        *["study"] * (len(tables) > 1),
        *(name for name in factors_of(table) if table[name].nunique(dropna=False) > 1),
        *interval_columns(table, *results, "mistake_rate", "solved"),
    ]
    return table[list(dict.fromkeys([*first, *table]))]


class _Figures(list[Figure]):
    """A list that a notebook shows as its figures."""

    def _repr_html_(self) -> str:
        return notebook_html(figures=self)


def _traits(rows: pd.DataFrame) -> Traits:
    """Return those that `load_run` left on the rows. Rows from a CSV file have lost them."""
    return Traits(json.loads(text) if (text := rows.attrs.get("traits")) else early_releases.TRAITS)


def _counters(rows: pd.DataFrame) -> list[str]:
    """Find the counters without a manifest: they stand together, straight after `stop`."""
    after_stop = itertools.dropwhile("stop".__ne__, rows.columns)
    together = itertools.takewhile("seconds_allowed".__ne__, after_stop)
    integers = rows[list(together)].select_dtypes("integer").columns
    later = integers.difference(list(COLUMNS["searches"]), sort=False)
    return list(dict.fromkeys([*early_releases.COUNTERS, *later]))


def plot(
    rows: pd.DataFrame,
    moves: pd.DataFrame | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    hue: str | None = None,
    col: str | None = None,
    row: str | None = None,
    title: str | None = None,
    legend: str | None = None,
    ax: Axes | None = None,
) -> list[Figure]:
    """Return the figures of each study among these rows of `run.searches` or `run.games`.

    `y` is a column of `summarize`, such as `"elo"`. `x`, `hue`, `col` and `row` are keys that
    vary, such as `"agent.depth"`: they run across, and make the series and the panels. With `ax`,
    the main figure of one study is drawn there. With `run.moves`, games also have their strength
    drawn against their cost, and `y` can be a cost, such as `"nodes_per_move"`.

    `legend` is `"right"`, `"below"`, `"none"`, or a place inside: `"best"`, `"upper left"`, ...
    """
    table, traits = summarize(rows, moves), _traits(rows)
    kind = trial_kind_of([*rows, *rows.index.names])
    if table.empty:
        return []
    measures = [name for name in (*PLOTTED[kind], *_counters(rows)) if name in table]
    chosen = {"x": x, "y": y, "hue": hue, "col": col, "row": row, "title": title, "legend": legend}
    if y in MOVE_COSTS and kind == "match" and moves is None:
        raise ValueError(f"y={y} needs the moves too, as in plot(run.games, run.moves, y={y!r})")
    layout = read_layout(chosen, factors_of(table), measures)
    charts = [
        readable(chart)
        for name, cells in table.groupby("study")
        for chart in study_charts(
            str(name), kind, with_predictions(cells, traits), traits, layout, ax is not None
        )
    ]
    if ax is None:
        return _Figures(map(draw, charts))
    if col or row:
        raise ValueError(
            "ax is one panel, so it cannot go with col or row; filter the rows instead"
        )
    if table["study"].nunique() > 1:
        studies = ", ".join(table["study"].unique())
        raise ValueError(f"ax takes the rows of one study, and these have {studies}")
    draw_into(ax, charts[0])
    return [ax.figure.figure]  # the whole, if the axes are in a subfigure


class Tournament:
    """The ratings of a tournament on one board, from its rows of `run.games` and `run.moves`.

    It has the frames `standings`, `results` and `cross_table`, and `figures()`. Elo is counted from
    the `baseline`, or else from the mean.
    """

    def __init__(
        self, games: pd.DataFrame, moves: pd.DataFrame, baseline: str | None = None
    ) -> None:
        traits, games, moves = _traits(games), tidied(games), with_plain_index(moves)
        if "agent_name" not in games or games["agent_name"].isna().any():
            raise ValueError("these games are not all from a study of kind tournament")
        names = sorted({*games["agent_name"], *games["opponent_name"]})
        if baseline is not None and baseline not in names:
            raise ValueError(f"baseline {baseline!r} is not among the agents: {', '.join(names)}")
        found = list(
            events(pairs_of(games, traits), functools.partial(in_one_piece, moves), baseline)
        )
        if len(found) != 1 or games["study"].nunique() > 1:
            held = "; ".join(event.name for event in found) or "no game"
            raise ValueError(f"give the games of one study on one board; these have {held}")
        self._event: Event = found[0]
        self.standings, self.results = self._event.standings, self._event.results
        self.cross_table = self._event.cross_table

    def figures(self) -> list[Figure]:
        """Return the tournament's figures, as the report draws them."""
        return [draw(readable(chart)) for chart in event_charts("", self._event)]

    def _repr_html_(self) -> str:
        text = as_text(self.standings)
        standings = pd.DataFrame(text.rows, columns=text.heads)
        return notebook_html(self._event.name + self._event.left_out, standings, self.figures())

    def __repr__(self) -> str:
        return f"{self._event.name}\n{self.standings.to_string(index=False)}"

"""Warnings of what a reader must know before trusting a run's numbers."""

import itertools
from collections.abc import Iterator

import pandas as pd

from analysis.report.faults import Faults
from analysis.report.forfeits import forfeit_warnings
from analysis.report.limit_warnings import (
    clock_warnings,
    idle_limits,
    player_limits,
    unreported_moves,
)
from analysis.report.unfilled_limits import unfilled_limits
from analysis.runs.factors import factors_of, groups, is_timed, plain_rows
from analysis.runs.loading import Run, incompleteness
from analysis.runs.manifest import sequential_tests
from analysis.runs.twins import twin_remarks
from analysis.stats.matches import sequential_test
from analysis.tables.search_counts import search_counts
from analysis.wording import book_use, limit_nodes_instead, plural

_NAMED = 3


def data_warnings(
    run: Run, coverage: pd.DataFrame, tables: dict[str, pd.DataFrame], faults: Faults
) -> list[str]:
    warnings: list[str] = []
    for found in (
        missing_trials(run, coverage),
        forfeit_warnings(run),
        _unjudged(run),
        _stopped_by_the_old_test(run),
        _twins(run, tables),
        _short_of_openings(tables),
        _partly_used_books(run, tables),
        idle_limits(run),
        unreported_moves(run),
        unfilled_limits(run),
        player_limits(run),
        _interpreted(run),
        clock_warnings(run),
    ):
        with faults.making("a check of the rows"):
            warnings += found  # which only now does its work
    return warnings


def missing_trials(run: Run, coverage: pd.DataFrame) -> Iterator[str]:
    """Tell of the trials that have not run, that failed, or that the guard cut short."""
    done, cut_short, failed = coverage[["done", "cut_short", "failed"]].sum()
    yield from incompleteness(run)
    if failed:
        errors = (rows["error"].dropna() for rows in (run.searches, run.pairs))
        yield f"Failed: {failed:,} of {done:,} trials, such as: {next(itertools.chain(*errors))}"
    kept_out = "They are counted, and kept out of every mean, fit and score."
    endless = _endless_games(run.pairs) if cut_short else []
    if by_guard := cut_short - len(endless):
        yield f"Cut short by guard.nodes: {by_guard:,} of {done:,} trials. {kept_out}"
    if endless:
        yield (
            f"Cut short: {len(endless):,} of {done:,} trials had a game that was stopped, since "
            f"{endless[0]}. {kept_out} To score such games as draws, set adjudicate.plies."
        )


def _endless_games(pairs: pd.DataFrame) -> list[str]:
    """Return the reason for each pair that is void by a game's length, and by no search's."""
    if pairs.empty:
        return []
    first, second = (
        pairs[f"fault_detail{suffix}"]
        .astype(object)
        .where(pairs[f"ending{suffix}"].isin(["guard"]))
        for suffix in ("", "_2")
    )
    return list(first.where(first.notna(), second).dropna())


def _unjudged(run: Run) -> Iterator[str]:
    if (counts := search_counts(run)).empty:
        return
    # A search that failed or found the game over made no move.
    has_moved = (counts["depth"] > 0) | ~counts["stop"].isin(["proven", "exhausted"])
    asked = counts[counts["judge"].astype(bool) & has_moved & (counts["stop"] != "error")]
    moves = int(asked["count"].sum())
    if unsolved := moves - int(asked["judged"].sum()):
        yield (
            f"Not judged: {unsolved:,} of {moves:,} moves, which guard.nodes stopped. "
            "Mistake rates are of the others."
        )


def _twins(run: Run, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for name, table in tables.items():
        for remark in twin_remarks(plain_rows(table[factors_of(table)]), run.traits):
            yield f"The same cells in {name}: {remark}."


def _short_of_openings(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for name, table in tables.items():
        if "openings" not in table:
            continue
        # With no opening asked for, random ties may still make most games distinct.
        is_varied = (table["opening_plies"] == 0).fillna(False) & (
            2 * table["distinct_pairs"] > table["pairs"]
        )
        if len(short := table[(table["openings"] < table["pairs"]) & ~is_varied]):
            fewest = short.iloc[short["openings"].argmin()]
            counted = (
                "Those that replay another do not narrow an interval"
                if fewest["samples"] < fewest["pairs"]
                else "Chance, such as ties=random, varies the games, so each counts, "
                "but only for those openings"
            )
            where = (
                f"the {fewest['stage']} stage of {name}" if pd.notna(fewest.get("stage")) else name
            )
            yield (
                f"Openings ran out in {where}: {plural(fewest['openings'], 'distinct board')} for "
                f"{fewest['pairs']:,} pairs. {counted}."
            )


def _partly_used_books(run: Run, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for name, study in run.studies.items():
        table = tables[name]
        if study.book_size and not table.empty and (used := table["pairs"].max()) < study.book_size:
            is_shuffled = "shuffle_positions" in table and bool(table["shuffle_positions"].all())
            yield f"Openings in {name}: {book_use(used, study.book_size, is_shuffled)}."


def _stopped_by_the_old_test(run: Run) -> Iterator[str]:
    for name, test in sequential_tests(run.manifest).items():
        pairs = run.rows_of(run.studies[name])
        if pairs.empty or not run.manifest["sprt_drops_repeats"]:
            continue
        changed = sum(
            sequential_test(match, test).decision
            != sequential_test(match, test, by_record=True).decision
            for _, match in groups(pairs, factors_of(pairs))
        )
        if changed:
            yield (
                f"Corrected: the plylab that ran {name} left out pairs that repeated by chance, "
                f"which biased its SPRT. With them, {plural(changed, 'decision')} changed. Run the "
                "same command again to finish any test that is now undecided."
            )


def _interpreted(run: Run) -> Iterator[str]:
    counts = search_counts(run)
    reasons = counts.groupby("why_interpreted")["count"].sum()
    for reason, searches in reasons.nlargest(_NAMED).items():
        yield f"Interpreted, in {searches:,.0f} searches: {reason}"
    if len(reasons) > _NAMED:
        others = reasons.sum() - reasons.nlargest(_NAMED).sum()
        yield f"Interpreted, in {others:,.0f} more searches: see the column why_interpreted."
    if reasons.empty:
        return
    timed = counts[is_timed(counts) & ~counts["agent_algorithm"].isin(run.traits.random_movers)]
    kinds = timed.groupby(["study", "group"])[["side", "compiled"]].nunique()
    for study in kinds[(kinds > 1).all(axis=1)].index.unique("study"):
        games = timed[timed["study"] == study]
        given = [
            side + name.removeprefix("agent")
            for side, searches in games.groupby("side")
            for name in factors_of(searches.dropna(axis=1, how="all"), "agent")
        ]
        yield (
            f"Unfair: {study} has timed games between a compiled and an interpreted agent. "
            f"Limit nodes instead, as in {limit_nodes_instead(given)}"
        )

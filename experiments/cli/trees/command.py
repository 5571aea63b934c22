"""`plylab tree` shows the tree of one small search."""

import contextlib
import dataclasses
import itertools
import string
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from experiments.cli.screen import Screen, save
from experiments.cli.trees.drawing import Picture, Sheet, Style, all_nodes
from experiments.cli.trees.exercises import leaves_for, task_of, wants_a_seeds_tree
from experiments.cli.trees.frames import frames_of
from experiments.cli.trees.listings import Listing, Textbook, UsersCode
from experiments.cli.trees.text import WINDOW_KEY, heading, print_blank, print_passes
from experiments.config.composing.overrides import parse_overrides
from experiments.config.studies.single_trial import SingleSearch, load_single_search
from experiments.illustration import Illustrator
from experiments.progress import note
from search import Agent, InputError
from search.catalog import algorithm_of
from search.games.notation import BoardNotation
from search.plugins.algorithms.showing import TooLarge
from search.plugins.sources import looks_like_plugin
from search.settings import is_timed
from search.tracing import Node, Pass, fill_in, trace
from search.values import MAX_DEPTH

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AUTO = "auto"
_KEY = [
    "Values are from the root's view. The best line is green.",
    "Grey branches were never visited; a bar marks a cut-off.",
]
#: A game's own picture stands in each node if it has no more lines, and no longer ones.
_PICTURE_LINES, _PICTURE_LETTERS = 10, 30
_SMALLEST_SCALE = 0.6  # on a slide, at which text has 7 points


class TreeOptions(NamedTuple):
    """The flags that say how a tree is shown."""

    order: str | None = None
    is_exercise: bool = False
    most_nodes: int = 300
    names: Sequence[str] = ()  # of the nodes, level by level; or AUTO alone
    by_steps: bool = False  # a slide for each step, and not for each pass


class Files(NamedTuple):
    """Where to write each kind of file, if anywhere."""

    svg: Path | None
    png: Path | None
    pdf: Path | None
    html: Path | None


class _Lesson:
    """A traced search, ready to be drawn."""

    def __init__(
        self, words: list[str], config_dirs: Iterable[Path], options: TreeOptions, trust: bool
    ) -> None:
        if options.is_exercise and (options.order or options.by_steps):
            flag = "--order" if options.order else "--steps"
            raise InputError(f"{flag} would give the answers of --exercise away; drop one")
        search, self.title = _search_of(words, config_dirs, options.is_exercise, trust)
        if (passes := _passes(search, search.agent, options)) is None:
            raise InputError(
                f"the tree has more than {options.most_nodes:,} nodes, too many to read; "
                f"{_way_out(search, options)}, or raise --max-nodes"
            )
        _name_nodes(passes, options.names)
        self.search, self.passes, self._options = search, passes, options
        self.task = task_of(passes, search.agent) if options.is_exercise else ""
        self.illustrator = Illustrator(search.game, passes[0].root.position, True)
        self.style = Style(self._picture_of, options.order, is_blank=options.is_exercise)

    def _picture_of(self, node: Node) -> Picture:
        picture = self.illustrator.picture_at(node.position, is_same_mover=node.is_max)
        lines = picture.splitlines() if isinstance(picture, str) else [""]
        is_small = 0 < len(lines) <= _PICTURE_LINES and max(map(len, lines)) <= _PICTURE_LETTERS
        return picture if is_small else None

    def sheet_of(self, passes: list[Pass]) -> Sheet:
        key = [*_KEY, *[f"{WINDOW_KEY}."] * bool(passes[0].root.window)]
        if self.style.order:
            key.append(f"The numbers in the nodes are in {self.style.order}-order.")
        sheet = Sheet()
        for one in passes:
            title = f"Exercise: {self.title}" if self.task else f"{self.title}, {heading(one)}"
            sheet.write(title, is_heading=True)
            sheet.draw(one, self.style)
        for line in textwrap.wrap(self.task, 96) or key:
            sheet.write(line)
        return sheet

    def slides(self) -> list[Sheet]:
        if not self._options.by_steps:
            return [self.sheet_of([one]) for one in self.passes]
        is_given = self.search.game.is_written_out
        return [sheet for one in self.passes for sheet in frames_of(one, self.style, is_given)]


def draw_tree(
    *overrides: str, names: Sequence[str] = (), steps: bool = False, exercise: bool = False
) -> "list[Figure]":
    """Return the slides of `plylab tree` as Matplotlib figures, in your current theme.

    The overrides are that command's, as in `draw_tree("game=tree", "game.leaves=[[3,5],[2,6]]")`.
    There is a figure for each pass, or with `steps` for each step. `names` names the nodes level by
    level, or is `"auto"` for letters.
    """
    from experiments.cli.trees.slides import figure_of

    names = [AUTO] if names == AUTO else list(names)
    options = TreeOptions(is_exercise=exercise, names=names, by_steps=steps)
    return list(map(figure_of, _Lesson(list(overrides), (), options, False).slides()))


def _name_nodes(passes: list[Pass], names: Sequence[str]) -> None:
    """A position has one name in every pass. With letters, the leaves go without."""
    nodes = [node for one in passes for node in all_nodes(one.root)]
    is_auto = list(names) == [AUTO]
    paths = {node.position.moves for node in nodes if node.children or not is_auto}
    if len(names) > len(paths):
        raise InputError(f"--names has {len(names)} names, and the tree has {len(paths)} nodes")
    words = (itertools.product(string.ascii_uppercase, repeat=size) for size in (1, 2, 3, 4))
    given = map("".join, itertools.chain(*words)) if is_auto else names
    by_path = dict(zip(sorted(paths, key=lambda path: (len(path), path)), given, strict=False))
    for node in nodes:
        node.name = by_path.get(node.position.moves, "")


def show_tree(
    words: list[str], config_dirs: Iterable[Path], options: TreeOptions, files: Files, trust: bool
) -> None:
    """Trace the search, write the files, and print its tree."""
    if options.by_steps and not files.pdf:
        raise InputError("--steps gives each step a page of a PDF; add --pdf FILE")
    with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print
        lesson = _Lesson(words, config_dirs, options, trust)
        _save_files(lesson, files)  # first, since a pipe may close early
    game, passes, task = lesson.search.game, lesson.passes, lesson.task
    screen = Screen()
    # Where a position may be a board, its moves alone tell a reader little.
    if isinstance(game.notation, BoardNotation):
        screen.position(lesson.illustrator.illustration, len(passes[0].root.position.moves))
    if task:
        for line in textwrap.wrap(task, 88):
            screen.say(line)
        print_blank(passes[0].root, screen)
    else:
        print_passes(passes, options.order, screen)


def _search_of(
    words: list[str], config_dirs: Iterable[Path], is_exercise: bool, trust: bool
) -> tuple[SingleSearch, str]:
    """Return the search, and a title that gives none of its answers away."""
    search, keys = load_single_search(words, config_dirs, trust), list(parse_overrides(words))
    where = " ".join([search.game.name, search.position]).strip()
    if wants_a_seeds_tree(keys):
        tree = ["game=tree", f"game.leaves={leaves_for(search.seed)}"]
        search = load_single_search([*tree, *words], config_dirs, trust)
        where = f"the tree of seed {search.seed}"
    elif is_exercise and search.game.is_written_out and "seed" in keys:
        raise InputError("seed does not change a tree that is written out; drop it, or else game")
    return search, f"{search.agent.algorithm} on {where}"


def _save_files(lesson: _Lesson, files: Files) -> None:
    passes, search = lesson.passes, lesson.search
    if files.svg:
        save(files.svg, lesson.sheet_of(passes).text())
    if files.png:
        from experiments.cli.trees.slides import as_png  # matplotlib is slow to import

        save(files.png, as_png(lesson.sheet_of(passes)))
    if files.pdf:
        from experiments.cli.trees.slides import as_pdf, scale_of

        save(files.pdf, as_pdf(sheets := lesson.slides()))
        if min(map(scale_of, sheets)) < _SMALLEST_SCALE:
            note("note: this tree is too wide to be read on a slide; --html can be scrolled")
    if files.html:
        from experiments.cli.trees.page import page_of

        listing = _listing(search.agent, passes)
        save(
            files.html,
            page_of(lesson.title, search.game, passes, listing, lesson.style, lesson.task),
        )


def _listing(agent: Agent, passes: list[Pass]) -> Listing:
    if looks_like_plugin(agent.algorithm):
        return UsersCode(agent.algorithm, passes)
    algorithm = algorithm_of(agent)
    has_null_windows = algorithm.prunes and not (algorithm.is_textbook or algorithm.null_windows)
    return Textbook(agent.algorithm, algorithm.prunes, has_null_windows, passes)


def _passes(search: SingleSearch, agent: Agent, options: TreeOptions) -> list[Pass] | None:
    game = search.game
    try:
        root = game.position(search.position)
        _, passes = trace(agent, game, root, search.seed, options.most_nodes)
        if options.is_exercise and len(passes) == 1:
            fill_in(passes[0], agent, game, options.most_nodes)
    except TooLarge:
        return None
    return passes


def _way_out(search: SingleSearch, options: TreeOptions) -> str:
    agent = search.agent
    if is_timed(agent):  # what fits must not depend on the clock
        agent = dataclasses.replace(agent, time_ms=None, game_time_ms=None)
    depth = 0
    while depth < (agent.depth or MAX_DEPTH) and _passes(
        search, dataclasses.replace(agent, depth=depth + 1), options
    ):
        depth += 1
    return (
        f"agent.depth={depth} would fit"
        if depth
        else "no depth would fit: choose a position with fewer moves"
    )

"""A match parses and keeps only the openings that it plays from a long book."""

import itertools
import json
import random
from pathlib import Path

import pytest

from analysis import load_run
from experiments.config.studies import position_lists
from experiments.formats import position_files
from experiments.planning.trial_plan import trials_of
from search import InputError, make_game

MATCH = "agent.depth=1 opponent.depth=1"


def lines_of(game, count=60, plies=3):
    """Draw short games, of which some repeat."""
    chance, lines = random.Random(0), []
    for _ in range(count):
        lines.append([game.position()])
        for _ in range(plies):
            last = lines[-1][-1]
            lines[-1].append(game.after(last, chance.choice(game.legal_moves(last)[:4])))
    return lines


def book(kind):
    """Return a game's name, and the text of a book for it."""
    game = make_game("connect4" if kind in ("txt", "csv") else "chess")
    ends = [line[-1] for line in lines_of(game)]
    if kind == "epd":
        entries = [f"{game.notation.write_board(end.state)} id 'x';\n# no\n" for end in ends]
    elif kind == "pgn":
        tags = '[Event "?"]\r\n[Site "?"]\r\n\r\n'
        entries = [f"{tags}{game.text_of(end)} {{\r\n[%clk 0]}}\r\n*\r\n\r\n" for end in ends]
    elif kind == "bare.pgn":
        entries = [f"1. {game.text_of(end)} *\n" for end in ends]
    elif kind == "csv":
        entries = ["sep=;\nid;moves\n", *(f"x;{game.text_of(end)}\n" for end in ends)]
    else:
        entries = ["# a book\n", *(f"{game.text_of(end)}\n\n" for end in ends)]
    return game.name, "".join(entries)


@pytest.fixture
def openings(loaded):
    def by_cell(words, source="matches"):
        experiment = loaded(source, words)
        (study,) = experiment.studies
        Path("kept.yaml").write_text(experiment.config)
        return [[trial.position for trial in trials_of(study, cell)] for cell in study.cells]

    return by_cell


def treat_as(monkeypatch, size):
    monkeypatch.setattr(position_lists, "LONGEST_WHOLE_BOOK", 10)
    if size != "long":
        monkeypatch.setattr(position_files, "MAX_POSITIONS", 20)
    if size == "mapped":
        monkeypatch.setattr(position_files, "MAX_FILE_BYTES", 100)


@pytest.mark.parametrize("size", ["long", "large", "mapped"])
@pytest.mark.parametrize("kind", ["epd", "pgn", "bare.pgn", "txt", "csv"])
def test_a_book_read_in_part_gives_what_it_does_whole(files, openings, monkeypatch, kind, size):
    game, text = book(kind)
    files({f"book.{kind}": "\ufeff" + text})
    words = f"game={game} {MATCH} positions=book.{kind} seed=0,1 shuffle_positions=false,true"
    whole = openings(f"{words} pairs=70")
    treat_as(monkeypatch, size)
    every, few = openings(f"{words} pairs=70"), openings(f"{words} pairs=5")
    assert few == [texts[:5] for texts in every]
    assert openings("", "kept.yaml") == few
    assert len(set(map(tuple, every))) == 3  # the seed changes only a shuffled order
    assert [set(texts) for texts in every] == [set(texts) for texts in whole]
    is_same = [ours == theirs for ours, theirs in zip(every, whole, strict=True)]
    assert sum(is_same) == (4 if size == "long" else 2)


def test_games_that_share_a_book_keep_the_most_that_any_plays(files, openings, monkeypatch):
    treat_as(monkeypatch, "long")
    files({"book.txt": book("txt")[1]})
    words = (
        f"game=connect4 game.rows=5,6 pairs=6,2 zip=[game.rows,pairs] {MATCH} positions=book.txt"
    )
    played = openings(words)
    assert (list(map(len, played)), openings("", "kept.yaml")) == ([6, 2], played)


def test_a_shuffle_of_a_large_book_is_even_and_never_changes():
    orders = [tuple(position_lists._permutation(3, seed)) for seed in range(6000)]
    assert all(900 < orders.count(order) < 1100 for order in itertools.permutations(range(3)))
    first = list(itertools.islice(position_lists._permutation(3_000_000, 0), 3))
    assert first == [2533265, 2273863, 1261715]


@pytest.mark.parametrize("size", ["long", "mapped"])
def test_a_fault_counts_only_if_it_is_reached_and_then_has_its_line(
    files, openings, monkeypatch, size
):
    treat_as(monkeypatch, size)
    files({"book.txt": "".join(f"{a}{b}\n\n" for a in "1234567" for b in "12345679")})
    words = f"game=connect4 {MATCH} positions=book.txt"
    assert len(openings(f"{words} pairs=7")[0]) == 7
    with pytest.raises(InputError, match=r"book\.txt:15: "):
        openings(f"{words} pairs=8")


def test_a_run_resumes_and_reproduces_with_only_what_it_kept(plylab, monkeypatch):
    treat_as(monkeypatch, "mapped")
    Path("book.txt").write_text(book("txt")[1])
    words = f"run matches game=connect4 {MATCH} positions=book.txt shuffle_positions=true out=run"
    for pairs in (3, 6):
        code, out, err = plylab(f"{words} pairs={pairs} ray.workers=0")
        assert (code, f"{pairs} of 60 were used" in out) == (0, True), err
    assert load_run("run").games["opening"].nunique() == 6
    Path("book.txt").unlink()
    assert "Identical" in plylab("reproduce run ray.workers=0").out
    for more in ("pairs=7", "seed=1"):
        assert "only the openings of book.txt" in plylab(f"run run/config.yaml {more} out=b").err


def test_a_tuning_takes_its_openings_from_a_book(files, loaded, monkeypatch):
    study = {"kind": "tune", "game": "connect4", "positions": "book.txt", "shuffle_positions": True}
    study |= {"agent": {"depth": [1, 2]}, "opponent": "random", "pairs": 2, "validation_pairs": 2}
    files({"book.txt": book("txt")[1], "a.yaml": json.dumps({"studies": {"s": study}})})
    whole = loaded("a.yaml", "").studies[0].starts
    treat_as(monkeypatch, "long")
    files({"kept.yaml": loaded("a.yaml", "").config})
    assert loaded("kept.yaml", "").studies[0].starts == whole


def test_past_a_limit_a_file_is_refused_before_it_is_parsed(files, loaded, monkeypatch):
    files({"book.pgn": '[Event "?"]\n\n1. nonsense *\n\n' * 100_001})
    with pytest.raises(InputError, match=r"100,001 positions, over the limit .* `head`"):
        loaded("searches", "game=chess agent.depth=1 positions=book.pgn")
    monkeypatch.setattr(position_files, "MAX_BOOK_BYTES", 2**20)
    with pytest.raises(InputError, match=r"is larger than .* `head`"):
        loaded("matches", f"game=chess {MATCH} positions=book.pgn")


def test_long_reading_shows_progress(files, loaded, monkeypatch, capsys):
    monkeypatch.setattr(position_lists, "_SECONDS_BETWEEN_NOTES", -1)
    files({"book.txt": "1\n2\n"})
    loaded("searches", "game=connect4 agent.depth=1 positions=book.txt")
    assert "reading book.txt: 1 of its 2 positions" in capsys.readouterr().err

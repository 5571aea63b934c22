from pathlib import Path

import pytest

from search import InputError

SCHOLAR = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -"
ENDING = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 7"
OBF = "-----OX--XO-----"
SMALL_OTHELLO = "othello game.rows=4 game.cols=4"
PGN = f"""\
% an escaped line
[Event "A \\"quoted\\" [name]"]
[Result "1-0"]

1.e4 {{a comment (with a bracket
over two lines}} e5 $1 (1... c5 {{Sicilian}} (1... e6 2. d4) 2. Nf3) 2. Nf3!? +/- ; to the end 2. d4
2... Nc6 1-0

[SetUp "1"]
[FEN "{ENDING}"]

7... Kd7

[Event "no result above"]
1. d4 1/2-1/2
"""
SGF = """\
(;GM[1]SZ[5]C[a ) in a comment \\]];B[cc](;W[bb];B[];W[])(;W[dd]))
(;SZ[5]HA[2]AB[bd][db])
"""


@pytest.fixture
def read(files, loaded):
    def positions(name, text, game):
        files({name: text})
        (study,) = loaded("searches", f"game={game} agent.depth=1 positions={name}").studies
        (texts,) = study.position_lists.values()
        best = next(iter(study.best_moves.values()), {})
        return {text: best.get(text, ()) for text in texts}

    return positions


@pytest.mark.parametrize(
    ("name", "text", "game", "expected"),
    [
        (
            "a.pgn",
            PGN,
            "chess",
            {"e2e4 e7e5 g1f3 b8c6": (), f"{ENDING} moves e8d7": (), "d2d4": ()},
        ),
        (
            "a.epd",
            f'{SCHOLAR} id "a; bm Qh4"; bm Qxf7# Bxf7+; hmvc 4; fmvn 4;\n\n'
            f"{ENDING[:-4]} am Kd8 Kf8;",
            "chess",
            {
                f"{SCHOLAR} 4 4": ("h5f7", "c4f7"),
                f"{ENDING[:-1]}1": ("e8d7", "e8e7", "e8f7"),
            },
        ),
        (
            "a.txt",
            f"{ENDING}\n{ENDING} moves Kd7\n",
            "chess",
            {ENDING: (), f"{ENDING} moves e8d7": ()},
        ),
        ("a.csv", f"id,fen,rating\n1,{ENDING},1500\n", "chess", {ENDING: ()}),
        (
            "a.txt",
            "1. f3 e5 2. g4 Qh4# # mate\n1.d4\n",
            "chess",
            {"f2f3 e7e5 g2g4 d8h4": (), "d2d4": ()},
        ),
        (
            "a.obf",
            f"{OBF} X; A2:-10; B1:-10; C4:-12;",
            "othello game.rows=4 game.cols=4 game.margin=true",
            {"": ("a2", "b1")},
        ),
        ("a.obf", f"{OBF} X; A2:+2; B1:+6; C4:+0;", SMALL_OTHELLO, {"": ("a2", "b1")}),
        ("a.pgn", "1. e4 e5\n\n1. d4 d5\n", "chess", {"e2e4 e7e5": (), "d2d4 d7d5": ()}),
        ("a.txt", "f5 d6\nF5F6E6\n", "othello", {"f5d6": (), "f5f6e6": ()}),
        ("a.sgf", SGF, "go game.size=5", {"c3 b4": (), "...../...X./...../.X.../..... O": ()}),
    ],
)
def test_each_format_gives_its_positions_and_best_moves(read, name, text, game, expected):
    assert read(name, text, game) == expected


@pytest.mark.parametrize(
    ("name", "text", "game", "message"),
    [
        ("a.pgn", PGN.replace("Nc6", "Nc5"), "chess", "a.pgn:7: move 4, Nc5, is not legal"),
        ("a.pgn", PGN.replace("4K3", "8"), "chess", "a.pgn:10: .* one king"),
        ("a.pgn", PGN.replace("Nf3)", "Nf3"), "chess", "a.pgn:2: .* never closed"),
        ("a.pgn", "1. e4 {oops e5", "chess", "a.pgn:1: this { opens a comment"),
        ("a.pgn", '[Variant "Atomic"]\n1. e4', "chess", "a game of Atomic"),
        (
            "a.pgn",
            '1. e4 {oops\n[Event "b"]\n1. d4 {x} d5',
            "chess",
            "a.pgn:1: .* into the next game",
        ),
        ("a.pgn", "Nf3 Nf6 Ng1 Ng8 " * 2 + "e4", "chess", "game.draws=false plays on"),
        ("a.epd", f"{ENDING} am Kd8;\n{ENDING} am Kf8;", "chess", "a.epd:2: .* other best moves"),
        ("a.obf", f"{OBF} X; A2:abc; B1:+6;", SMALL_OTHELLO, "a.obf:1: 'A2:abc' must be a move"),
        ("a.pgn", PGN, "othello", "read for game=chess"),
        ("a.epd", f"{ENDING}\n{SCHOLAR} bm Qa8;", "chess", "a.epd:2: move 1, Qa8"),
        ("a.sgf", SGF, "go", "a.sgf:1: this game is on 5×5, and game.size=9"),
        ("a.sgf", "(;SZ[5])\n(;SZ[5];B[cc];W[cc])", "go game.size=5", "a.sgf:2: move 2, c3"),
        ("a.sgf", "(;SZ[5];B[cc];B[dd])", "go game.size=5", "the side that moved last"),
        ("a.sgf", "(;SZ[5];B[zz])", "go game.size=5", "bad SGF"),
    ],
)
def test_a_fault_is_refused_with_its_line(read, name, text, game, message):
    with pytest.raises(InputError, match=message):
        read(name, text, game)


def test_a_players_name_may_be_in_latin_1(files, loaded):
    Path("a.pgn").write_bytes('[White "Müller"]\n\n1. e4 *'.encode("latin-1"))
    assert (
        loaded("searches", "game=chess agent.depth=1 positions=a.pgn").studies[0].trial_count == 1
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("game=go adjudicate.lead=5", "must be over 7.5"),
        ("game=othello position=f5d6c3 adjudicate.plies=3", "one has 3 plies"),
    ],
)
def test_no_adjudication_may_decide_a_game_before_it_is_played(loaded, words, message):
    with pytest.raises(InputError, match=message):
        loaded("matches", words)

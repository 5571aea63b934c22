import itertools
import random
from pathlib import Path

import pytest

from experiments.formats.epd import is_solved
from search import InputError, make_game
from search.games.random_games import random_line

SCHOLAR = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -"
ENDING = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 7"
CHESS960 = "bbqnrkrn/pppppppp/8/8/8/8/PPPPPPPP/BBQNRKRN w KQkq - 0 1"
AFTER_NULL = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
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
        Path(name).write_bytes(text.encode(errors="surrogateescape"))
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
        *(
            ("a.pgn", f"1. e4 {null} 2. d4 *", "chess", {f"{AFTER_NULL} moves d2d4": ()})
            for null in ("--", "Z0", "1...--", "0000")
        ),
        ("a.pgn", "1. e4\n1. d4 1. d5\n1 c4", "chess", {"e2e4": (), "d2d4 d7d5": (), "c2c4": ()}),
        (
            "a.pgn",
            "Nf3 Nf6 Ng1 Ng8 " * 2 + "e4 e5",
            "chess",
            {"rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 5 moves e7e5": ()},
        ),
        (
            "a.pgn",
            '[Event "a"]\n[Result "0-0"]\n1. F5 D6\n2. C3 D3\n\n[Event "b"]\n1. F5 F6 33-31',
            "othello",
            {"f5d6c3d3": (), "f5f6": ()},
        ),
        ("a.sgf", "(;SZ[3]HA[0]AB[aa]AW[cc])", "go game.size=3", {"X../.../..O X": ()}),
        (
            "a.sgf",
            "(;SZ[3]HA[2];B[aa];B[ca];W[bb];B[ac])",
            "go game.size=3",
            {"X../.../... X moves c3 b2 a1": ()},
        ),
        ("a.sgf", "(;SZ[3];B[aa];W[];B[];W[bb])", "go game.size=3", {"X../.O./... X": ()}),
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
        ("a.txt", "Nf3 Nf6 Ng1 Ng8 " * 2 + "e4", "chess", "game.draws=false plays on"),
        ("a.pgn", "1. f3 e5 2. g4 Qh4# 3. e3", "chess", "the game is over"),
        ("a.pgn", "1. e4 f5 2. Qh5+ -- *", "chess", "a null move cannot be made in check"),
        *(
            ("a.pgn", f"1. e4\n{odd} e5", "chess", "a.pgn:2: ")
            for odd in ["-", "/", "}", "]", "<x>", "$", "1/2"]
        ),
        ("a.pgn", '[SetUp "1"]\n1. e4', "chess", "a.pgn:1: .* has no FEN"),
        ("a.pgn", f'[FEN "{CHESS960}"]\n[Variant "Fischerandom"]\n*', "chess", "of Fischerandom"),
        ("a.pgn", f'[FEN "{CHESS960}"]\n1. e4', "chess", "a.pgn:1: .* Chess960"),
        ("a.epd", CHESS960.replace("KQkq", "GEge"), "chess", "Chess960"),
        ("a.txt", "(;GM[Othello]TY[8]B[f5//0.01];)", "othello", "a.txt is GGF"),
        ("a.zip", "PK\x03\x04\x00\udcff", "chess", "a.zip is compressed"),
        ("a.epd", f"{ENDING} am Kd8;\n{ENDING} am Kf8;", "chess", "a.epd:2: .* other best moves"),
        ("a.obf", f"{OBF} X; A2:abc; B1:+6;", SMALL_OTHELLO, "a.obf:1: 'A2:abc' must be a move"),
        ("a.pgn", PGN, "go", "read for game=chess or othello"),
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


@pytest.mark.parametrize(
    ("facts", "remark"),
    [
        ("KM[0.5]", "game.komi=0.5 would follow"),
        ("KM[375]", "komi 375, but the run has 7.5"),
        ("RU[Japanese]", "scores by area"),
        ("HA[2]", "no stones for it"),
        ("KM[7.50]RU[Chinese]HA[0]", None),
    ],
)
def test_what_a_record_says_and_the_run_does_not_follow_is_remarked_on(
    files, loaded, facts, remark
):
    files({"a.sgf": f"(;SZ[9]{facts};W[aa])"})
    (study,) = loaded("searches", "game=go agent.depth=1 positions=a.sgf").studies
    assert [remark in note for note in study.notes[1:]] == ([True] if remark else [])


def _spelt(game, line, chance):
    """Write a game with each liberty of PGN's import format taken at random."""
    pick, words = chance.choice, []
    tags = ['Event "a \\"] b"', 'White "x;{y"', 'Annotator_2 ""']
    tags += [f'FEN "{line[0].board}"', 'SetUp "1"'] if line[0].board else []
    chance.shuffle(tags)
    for tag in tags:
        name, value = tag.split(" ", 1)
        words.append(pick(["[{} {}]", "[ {}\t{} ]", "[{}{}]", "[{}\n{}\n]"]).format(name, value))
    for before, after in itertools.pairwise(line):
        number = before.state.plies // 2 + 1
        dots = ["", ".", " .", ". ", "...", ". ...", " . . . ", "…"]
        move = game.notation.san(before.state, after.moves[-1])
        move = pick([move, move.rstrip("+#"), move.replace("O", "0"), move.replace("=", "")])
        if chance.random() < 0.7:
            move = f"{number}{pick(dots) or ' '}{move}"
        words.append(move + pick(["", "", "!", "?!", "$14", " $1 $32"]))
        asides = [
            "{1-0 ; (}",
            "; 2. e4 {\n",
            "\n% 1. a3\n",
            "(1. a3 {)} (2... --) *)",
            "{\n[%clk 1]}",
        ]
        words += [pick(asides)] if chance.random() < 0.2 else []
    words.append(pick(["1-0", "0-1", "1/2-1/2", "*"]))
    return "".join(word + pick([" ", " ", "\n", "\t", "\r\n", "\v"]) for word in words)


@pytest.mark.parametrize("seed", range(4))
def test_every_spelling_of_pgn_gives_the_same_boards(read, seed):
    game, chance, lines = make_game("chess"), random.Random(seed), []
    for number in range(12):
        line = random_line(game, 100 * seed + number)
        first = chance.choice([0, chance.randrange(len(line) - 1)])
        lines.append([game.set_up(game.notation.write_board(line[first].state))])
        for position in line[first + 1 : first + chance.choice([2, 3, 8, 60])]:
            lines[-1].append(game.after(lines[-1][-1], position.moves[-1]))
    found = read("a.pgn", "".join(_spelt(game, line, chance) for line in lines), "chess")
    assert list(found) == list(dict.fromkeys(game.text_of(line[-1]) for line in lines))


@pytest.mark.parametrize(("encoding", "letters"), [("Shift_JIS", "可能"), ("GBK", "乗乚")])
def test_half_a_letter_is_no_bracket(read, encoding, letters):
    data = f"(;CA[{encoding}]SZ[5];B[bb]C[{letters}];W[cc]C[{letters[::-1]}];B[dd])".encode(
        encoding
    )
    text = data.decode(errors="surrogateescape")
    assert list(read("a.sgf", text, "go game.size=5")) == ["b4 c3 d2"]
    with pytest.raises(InputError, match="save it as UTF-8"):
        read("a.sgf", text.replace("CA", "GN"), "go game.size=5")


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


def test_a_runs_config_keeps_a_suites_best_moves(files, loaded):
    files({"a.epd": "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;\n"})
    files({"kept.yaml": loaded("searches", "game=chess agent.depth=1 positions=a.epd").config})
    (suite,) = loaded("kept.yaml").studies[0].best_moves.values()
    assert list(suite.values()) == [("a1a8",)]


@pytest.mark.parametrize(
    ("mate", "outcome", "plies", "expected"),
    [
        ("#2", "win", 3, True),
        ("#2", "win", 5, False),
        ("#2", "win", None, False),
        ("#2", "loss", 2, False),
        ("#-2", "loss", 4, True),
        ("#-2", "loss", 6, False),
    ],
)
def test_a_mate_is_solved_only_by_a_proof_that_is_soon_enough(mate, outcome, plies, expected):
    assert is_solved([mate], {"outcome": outcome, "plies_to_end": plies}) is expected

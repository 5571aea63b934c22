import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.config.loading import load_experiment
from search import InputError, make_game
from search.games.random_games import random_line

THREE = ["4453", "44536", "1276"]


@pytest.fixture(scope="module")
def study_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("positions") / "book.csv"

    def load(text, words="game=connect4"):
        path.write_bytes(text.encode())
        return load_experiment("searches", [f"positions={path}", *words.split()]).studies[0]

    return load


@pytest.fixture(scope="module")
def read(study_of):
    return lambda *arguments: list(*study_of(*arguments).position_lists.values())


@pytest.mark.parametrize(
    "text",
    [
        "4453\n44536\n1276\n",
        "4453 -2\n44536 3\n1276 0\n",
        "4453,1\n44536,3\n1276,2\n",  # scores that could be moves
        '  4453  # centre\n  44536#right\n\n# edges, "sic\n  1276\n',
        "position,score\n4453,-2\n44536,3\n1276,0\n",
        "Stellung;Wert\n4453;-2,5\n44536;3,5\n1276;0,5\n",
        "Test set 2 of 2026,,\n,,\nposition,score,note\n4453,-2,a\n44536,3,b\n1276,0,c\n",
        "sep=;\n4453;-2\n44536;3\n1276;0\n",
        "4453.0,-2.0\n44536.0,3.0\n1276.0,0.0\n",
        '"4,453",-2,centre\n"44,536",3,right side\n"1,276",0,edges\n',
        "id,position\n1,4453\n2,44536\n3,1276\n",
        ",moves,score\n0,4453,-2\n1,44536,3\n2,1276,0\n",
        "centre\t4453\nright side\t44536\nedges\t1276\n",
        '4453,"two\nlines"\n44536,#N/A\n1276,"#1, the best"\n',
        "4453,a; b\n44536,c; d\n1276,e; f\n",
        "4453,3\n44536\n1276;x\n",
        "4453\t\n44536\t\n1276\t\n",
    ],
)
def test_a_file_gives_its_positions_however_it_is_laid_out(read, text):
    assert read(text) == THREE


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("4455 1\n6 1\n1276 0\n", ["4455", "6", "1276"]),
        (" 1\n4 -1\n44 1\n", ["", "4", "44"]),
        ("1\n2\n3\n", ["1", "2", "3"]),
    ],
)
def test_short_positions_are_not_taken_for_scores_nor_scores_for_them(read, text, positions):
    assert read(text) == positions


@pytest.mark.parametrize(
    ("text", "column", "positions"),
    [
        ("4,4,5,3\n4,3,3,6,2\n", "all", ["4453", "43362"]),
        ("4 4 5 3\n2 7 7 3\n", "all", ["4453", "2773"]),
        ("44 53 21\n44 12\n", "all", ["445321", "4412"]),
        ("4453\n1276\n4,4,5\n", "all", ["4453", "1276", "445"]),
        ("moves\n4,4,5,3\n2,7,7,3\n", "all", ["4453", "2773"]),
        ("1,4453,-2\n2,44536,3\n3,1276,0\n", "2", THREE),
        ("7,4453\n3,44536\n5,1276\n", "2", THREE),
        ("4,453,-2\n44,536,3\n", "1", ["4", "44"]),
        ("Opening,Line\n1,4453\n2,44536\n3,1276\n", "Line", THREE),
        (",0\n0,4453\n1,44536\n2,1276\n", "2", THREE),
        ("44 53\n12 16\n33 21\n", "all", ["4453", "1216", "3321"]),
        ("move1,move2,move3\n4,4,5\n1,2,7\n", "all", ["445", "127"]),
        ("nr,line\n1,4453\n2,44536\n3,1276\n", "Line", THREE),
    ],
)
def test_where_two_readings_fit_it_asks(read, text, column, positions):
    with pytest.raises(InputError, match=r"book\.csv:[0-9]: .*positions_column="):
        read(text)
    assert read(text, f"game=connect4 positions_column={column}") == positions


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("#DIV/0!,-2,centre\n44536,3,right\n1276,0,edges\n", "", r"csv:1: .*#DIV/0!"),
        ("44x3\n44536\n1276\n", "", r"csv:1: .*44x3"),
        ("4453,1\n4.4536E+15,3\n", "", r"csv:2: a spreadsheet has made"),
        ("4453,1\n,3\n", "", "csv:2: column 1 of this line has no position"),
        ('4453,"open\n44536,3\n1276,0\n', "", "csv:1: a quote opens here"),
        ("44 53,-2\n12 76,0\n", "", "csv:1: is '44 53' one position"),
        ("3324\n3306\n", "", "csv:2: .*olumns count from 1"),
        ("4453,1\n", "positions_column=0", "columns count from 1"),
        ("id,line\n1,4453\n", "positions_column=lien", "did you mean line"),
        ("1,4453\n2\n", "positions_column=2", "csv:2: this line has no column 2"),
    ],
)
def test_a_bad_line_is_named(read, text, words, message):
    with pytest.raises(InputError, match=message):
        read(text, f"game=connect4 {words}")


def test_cells_and_named_moves_are_read_whole(read):
    assert read("1 b2 a1 c3\n2 a1 b1\n", "game=tictactoe") == ["b2a1c3", "a1b1"]
    assert read("b2,a1\na1,b1,c3\n", "game=tictactoe positions_column=all") == ["b2a1", "a1b1c3"]
    mate = "e4/e5/Qh5/Nc6/Bc4/Nf6/Qxf7#"
    assert read(f"opening\n{mate} # quick\ne4 e5\n", "game=openspiel game.spec=chess") == [
        mate,
        "e4/e5",
    ]


@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(1, 7)), min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from(["first", "after an id", "a move a cell"]),
    st.booleans(),
)
def test_a_file_is_read_rightly_or_refused(read, games, delimiter, layout, has_header):
    game = make_game("connect4")
    positions = [game.text(random_line(game, seed)[plies].moves) for seed, plies in games]
    rows = {
        "first": [
            [text, str(seed % 9 - 4)] for text, (seed, _) in zip(positions, games, strict=True)
        ],
        "after an id": [[str(number), text] for number, text in enumerate(positions, 1)],
        "a move a cell": list(map(list, positions)),
    }[layout]
    text = "\n".join(map(delimiter.join, [["one", "two"]] * has_header + rows))
    try:
        outcome = read(text)
    except InputError as error:
        outcome = "asked" if "positions_column" in str(error) else error
    assert outcome in ("asked", list(dict.fromkeys(positions)))


def test_one_line_says_what_was_read(study_of):
    (note,) = study_of("id,position\n1,4453\n2,44536\n3,4453\n").notes
    assert "read 3 positions, 2 of them distinct," in note
    assert note.endswith("column 2, below the heading 'id position'; the first is '4453'")


@pytest.mark.parametrize("key", ["positions_column=2", "shuffle_positions=true"])
def test_a_key_for_files_needs_a_file(key):
    with pytest.raises(InputError, match="needs a file of positions"):
        load_experiment("matches", [key])

"""This engine speaks UCI and GTP, logs what it is told, and misbehaves as its argument says."""

import itertools
import os
import sys
import time

MODE = sys.argv[1]
VARIANT = "shogi" if MODE == "shogi" else "chess"
UCI_GREETING = f"""id name Fake 1.0
option name Skill Level type spin default 20 min 0 max 20
option name Style type combo default Calm var Calm var Very Wild
option name Threads type spin default {2 if MODE == "threaded" else 1} min 1 max 8
option name UCI_Variant type combo default {VARIANT} var chess var shogi
uciok"""
INFO = """info depth 1 nodes 20 score cp 5 pv a2a3
info score mate -2 nodes 90 depth 2 pv e2e4 e7e5
info depth 3 score cp 700 lowerbound nodes 100
info string depth 9 nodes 9 score cp 9"""
REPLIES = {"name": "Fake", "list_commands": "time_left"}


def move(usual):
    if MODE == "dies":
        sys.exit("out of luck")
    if MODE == "chatty":
        sys.stderr.write("x" * 10**6)
    time.sleep({"stalls": 1e6, "late": 0.3}.get(MODE, 0))
    return {"none": "(none)", "illegal": "a9", "resigns": "resign"}.get(MODE, usual)


def search(limits):
    if MODE == "one_ply":
        return "info depth 1 nodes 5 score cp 0"
    if MODE == "coarse":  # it looks at its limits seldom
        return f"info depth {max(limits.get('depth', 0), 2)} nodes 4096 score cp 0"
    for depth in itertools.count(1) if MODE == "endless" else ():
        print(f"info depth {depth} nodes {50_000 * depth} score cp 0", flush=True)
        time.sleep(0.02)
    return INFO


plies = 0
for line in sys.stdin:
    with open("engine.log", "a") as log:  # noqa: PTH123
        log.write(f"{os.getpid()} {line}")
    verb, *words = line.split()
    if verb == "position":
        plies = len(line.partition("moves")[2].split())
    elif verb == "go":
        info = search(dict(zip(words[::2], map(int, words[1::2]), strict=True)))
        print(f"{info}\nbestmove {move('e7e5' if plies % 2 else 'e2e4')}", flush=True)
    elif verb in ("uci", "isready"):
        print(UCI_GREETING if verb == "uci" else "readyok", flush=True)
    elif verb not in ("ucinewgame", "setoption"):
        reply = move("PASS") if verb == "genmove" else REPLIES.get(verb, "")
        sign = "?" if (MODE, verb) == ("refuses", "play") else "="
        print(f"{sign} {reply}\r\n\r", flush=True)

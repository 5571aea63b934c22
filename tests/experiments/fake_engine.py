"""This engine speaks UCI and GTP, logs what it is told, and misbehaves as its argument says."""

import os
import sys
import time

MODE = sys.argv[1]
UCI_GREETING = """id name Fake 1.0
option name Skill Level type spin default 20 min 0 max 20
option name Style type combo default Calm var Calm var Very Wild
uciok"""
INFO = """info depth 1 nodes 20 score cp 5 pv a2a3
info score mate -2 nodes 90 depth 2 pv e2e4 e7e5
info depth 3 score cp 700 lowerbound nodes 100
info string depth 9 nodes 9 score cp 9"""


def move(usual):
    if MODE == "dies":
        sys.exit("out of luck")
    if MODE == "chatty":
        sys.stderr.write("x" * 10**6)
    time.sleep({"stalls": 1e6, "late": 0.3}.get(MODE, 0))
    return {"none": "(none)", "illegal": "a9", "resigns": "resign"}.get(MODE, usual)


for line in sys.stdin:
    with open("engine.log", "a") as log:  # noqa: PTH123
        log.write(f"{os.getpid()} {line}")
    verb = line.split()[0]
    if verb == "go":
        print(f"{INFO}\nbestmove {move('e2e4')}", flush=True)
    elif verb in ("uci", "isready"):
        print(UCI_GREETING if verb == "uci" else "readyok", flush=True)
    elif verb not in ("ucinewgame", "position", "setoption"):
        reply = move("PASS") if verb == "genmove" else {"name": "Fake"}.get(verb, "")
        sign = "?" if (MODE, verb) == ("refuses", "play") else "="
        print(f"{sign} {reply}\r\n\r", flush=True)

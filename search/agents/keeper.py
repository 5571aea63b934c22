"""The keeper starts the outside players of one worker, and ends them all when that worker ends.

It notices by its socket, which closes even on SIGKILL. It runs no user's code itself, and has
plylab imported, so a clean process for a class costs only a fork.
"""

import contextlib
import os
import signal
import socket
import sys
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

import psutil

from search import catalog
from search.players.processes import adopt_orphans, end_with_parent
from search.plugins.classes.class_host import serve


def keep(descriptor: int) -> None:
    requests = Connection(descriptor)
    children: set[int] = set()
    carrier = socket.socket(fileno=os.dup(descriptor))
    adopt_orphans()  # so that a player's orphans come here, to be ended
    try:
        while True:
            verb, *arguments = requests.recv()
            if verb == "end":
                children.discard(*arguments)
                code = _end(*arguments)
                _end_orphans(children)
                requests.send(code)
                continue
            _, streams, _, _ = socket.recv_fds(carrier, 1, 3)
            if not (child := os.fork()):
                requests.close()
                carrier.close()
                _become_player(streams, *arguments)
            children.add(child)
            for stream in streams:
                os.close(stream)
            requests.send(child)
    except (EOFError, OSError):
        pass
    finally:
        for child in children:
            _end(child)
        _end_orphans(set())


def _end_orphans(players: set[int]) -> None:
    while orphans := {child.pid for child in psutil.Process().children()} - players:
        for orphan in orphans:
            _end(orphan)


def _end(child: int) -> int:
    """End a player and all that it has started, and return its exit code."""
    for kill in (os.kill, os.killpg):  # it may not have made its group yet
        with contextlib.suppress(OSError):
            kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _become_player(
    streams: list[int], command: list[str], folder: str, environment: dict[str, str]
) -> NoReturn:
    """Run an engine's command, or with none, serve a class."""
    try:
        os.setpgid(0, 0)
        end_with_parent()  # in case the keeper is killed too
        adopt_orphans()  # so that all it starts is stopped and charged with it
        for standard, stream in enumerate(streams):
            os.dup2(stream, standard)
            os.close(stream)
        os.chdir(folder)
        if command:
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execve(command[0], command, environment)
        os.environ.update(environment)
        serve(catalog)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)

import os
import signal
import subprocess
import sys
import threading

import pytest

from experiments.signals import handling, putting_off_signals


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("lets_through", [False, True])
def test_a_signal_is_put_off_and_never_lost(number, lets_through):
    steps = []

    def work():
        with putting_off_signals() as let_through:
            signal.raise_signal(number)
            steps.append("sent")
            while lets_through:
                let_through()
            steps.append("ended")

    with handling(number, signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        work()
    assert steps == (["sent"] if lets_through else ["sent", "ended"])
    assert number not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_signal_that_another_thread_may_take_is_let_through_once():
    def work():
        with putting_off_signals() as let_through:
            os.kill(os.getpid(), signal.SIGTERM)
            while True:
                let_through()

    is_over = threading.Event()
    (bystander := threading.Thread(target=is_over.wait)).start()
    try:
        for _ in range(2000):
            with handling(signal.SIGTERM, signal.default_int_handler):  # noqa: SIM117
                with pytest.raises(KeyboardInterrupt):
                    work()
    finally:
        is_over.set()
        bystander.join()


def test_a_process_that_is_started_meanwhile_can_be_ended():
    with handling(signal.SIGTERM, signal.default_int_handler), putting_off_signals():
        command = [sys.executable, "-c", "import time; time.sleep(60)"]
        child = subprocess.Popen(command, preexec_fn=lambda: None)  # as Ray starts its own
    child.terminate()
    assert child.wait(20) == -signal.SIGTERM

"""A process that is forked during another thread's first call can make that call itself."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import DATA, needs_fork, python, reloaded

_FORK_DURING = """
import os, signal, sys, threading, time
from morphpiece import Tokenizer
from morphpiece.io.forks import NO_FORK

tok, paused, forked = Tokenizer.load(sys.argv[1]), threading.Event(), threading.Event()

def in_other_thread():
    return threading.current_thread() is not threading.main_thread()

def fork_during(call):
    thread = threading.Thread(target=call)
    thread.start()
    assert paused.wait(60)
    if not (child := os.fork()):
        signal.alarm(60)
        call()
        os._exit(0)
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0, "the child hung"
"""

_AN_IMPORT = """
unguarded = []

def pause(event, arguments):
    if event == "import" and in_other_thread() and not NO_FORK._is_owned():
        unguarded.append(arguments[0])
    if event == "exec" and in_other_thread() and not paused.is_set():
        paused.set()  # a module is about to run, with its lock held
        time.sleep(0.1)

sys.addaudithook(pause)
fork_during(eval("lambda: " + sys.argv[2]))
print(unguarded)
"""

_AN_INDEX = """
from morphpiece.io.arrays import Ragged

def slowly(*arguments, search=Ragged.texts_with):
    if in_other_thread():
        paused.set()
        forked.wait()
    return search(*arguments)

Ragged.texts_with = slowly
fork_during(lambda: tok.analyze("Zqzq"))
print(tok.analyze("WALKING").morphemes)
"""


@needs_fork
@pytest.mark.parametrize(
    "call",
    [
        "tok.encode_batch(['walking'] * 9, threads=2, dropout=0.1)",
        "tok.analyze('Wa\\xadlking´s'), tok.analyze('zorbs', guess=True), tok.explain('cats')",
        "tok.segment('Zorbs walkéd.', style='sentencepiece', guess=True)",
    ],
    ids=["encode_batch", "analyze", "segment"],
)
def test_a_fork_waits_for_a_late_import(small_file, call):
    assert python(_FORK_DURING + _AN_IMPORT, small_file, f"({call})") == "[]"


@needs_fork
def test_a_fork_inherits_no_lock_on_what_is_built_on_first_use(small_file):
    assert python(_FORK_DURING + _AN_INDEX, small_file) == "('walk', '#ing')"


def test_threads_share_a_new_tokenizer_whose_cache_overflows(small):
    words = (DATA / "english.txt").read_text("utf-8").split()[:800]
    words += [word.upper() for word in words] + [f"{word[:2]}\u00ad{word[2:]}" for word in words]
    shared, interval = reloaded(small, MORPHPIECE_CACHE_MB="1"), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: list(map(shared.analyze, words)), range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [list(map(small.analyze, words))] * 4

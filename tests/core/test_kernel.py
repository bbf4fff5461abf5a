"""What only the kernel has: threads, a shared cache, signals and its own memory."""

import itertools
import os
import random
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import on_python, python, reloaded
from morphpiece import MorphPieceError, Tokenizer

kernel = pytest.importorskip("morphpiece._kernel")


@pytest.fixture(scope="module")
def documents():
    chance = random.Random(0)
    parts = "un re walk bat ing ed s rain coat Zor é , 1 ' \n".split(" ")
    words = ["".join(chance.choices(parts, k=chance.randint(1, 7))) for _ in range(150_000)]
    return [" ".join(words[start : start + 300]) for start in range(0, len(words), 300)]


def test_threads_and_a_cache_that_fills_change_no_id(small, documents):
    expected = reloaded(small).encode_batch(documents, threads=1).tolist()
    assert expected[::100] == list(map(on_python(small).encode, documents[::100]))
    assert reloaded(small).encode_batch(documents, threads=7).tolist() == expected
    shared = reloaded(small)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.encode, documents)) == expected
        assert list(pool.map(shared.decode, expected)) == documents


def test_batches_on_several_threads_outlive_the_cache_that_they_began_with(small, documents):
    slices = [documents[start : start + size] for start in (0, 90) for size in (3, 40, 150)]
    expected = [small.encode_batch(some, threads=1).tolist() for some in slices]
    shared = reloaded(small)
    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda some: shared.encode_batch(some, threads=2).tolist(), slices)
        assert list(batches) == expected


def test_a_cache_that_grows_changes_no_id(small, documents):
    growing = reloaded(small)
    expected = growing.encode_batch(documents[:20]).tolist()
    growing.encode_batch(documents * 2)
    assert growing.encode_batch(documents[:20]).tolist() == expected


def _new_words(count, start=0):
    letters = itertools.product("bcdfghjklm", repeat=6)
    return " ".join(map("".join, itertools.islice(letters, start, start + count)))


def test_a_cache_grows_within_a_call_and_keeps_short_and_long_words(small):
    growing, kept = reloaded(small), ["walked", "uncharacteristically", "qzxqzxqzxqzx"]
    expected = growing.encode(" ".join(kept))
    growing.encode(_new_words(200_000) + " raincoats")
    assert all(map(growing._engine.remembers, [*kept, "raincoats"]))
    assert growing.encode(" ".join(kept)) == expected


def test_a_cache_that_grows_where_it_lies_keeps_its_words(small):
    growing, words = reloaded(small), _new_words(400_000).split()
    for start in range(0, len(words), 20_000):
        growing.encode_batch([" ".join(words[start : start + 20_000])], threads=1)
    # A word that comes just as the cache fills is not stored.
    assert sum(map(growing._engine.remembers, words[::10])) > 0.98 * len(words[::10])


def test_a_cache_at_its_limit_keeps_the_frequent_words(small):
    limited = reloaded(small, MORPHPIECE_CACHE_MB="1")
    for start in range(0, 20_000, 100):
        limited.encode("walked " * 9 + "uncharacteristically " * 9 + _new_words(100, start))
        assert all(map(limited._engine.remembers, ["walked", "uncharacteristically"]))
    assert not any(map(limited._engine.remembers, _new_words(100).split()))


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_that_replace_the_cache_again_and_again_change_no_id(small, documents, threads):
    limited = reloaded(small, MORPHPIECE_CACHE_MB="1")
    expected = small.encode_batch(documents).tolist()
    assert limited.encode_batch(documents, threads=threads).tolist() == expected


@pytest.mark.parametrize("given", ["0", "-5", "1.5", "64MB"])
def test_a_bad_cache_limit_is_named(small, given):
    with pytest.raises(MorphPieceError, match=f"MORPHPIECE_CACHE_MB is '{given}'"):
        reloaded(small, MORPHPIECE_CACHE_MB=given)


def test_ids_above_16_bits_come_from_the_cache_too():
    specials = [f"<|{number}|>" for number in range(66_000)]
    tokenizer = Tokenizer.train(["cat cat"], special_tokens=specials, vocab_size=70_000)
    assert tokenizer.encode("cat cat cat") == [tokenizer.token_to_id("cat")] * 3


def test_bundled_analyzers_agree_with_the_python_engine(tur):
    suffixes = ["", "ler", "lar", "im", "ı", "den", "da", "ki", "siz", "x"]
    words = map("".join, itertools.product(["ev", "Kitab", "gözlük", "Xq"], *[suffixes] * 3))
    text = " ".join(itertools.islice(words, 0, None, 7))
    assert tur.encode(text) == on_python(tur).encode(text)


def test_many_long_words_at_once_get_the_ids_that_each_has_alone(tur):
    chance = random.Random(0)
    parts = ["ler", "im", "de", "ki", "lik", "siz", "ç", "göz"]
    words = [
        chance.choice(["ev", "Ev", "(ev", "Xq"]) + "".join(chance.choices(parts, k=count))
        for count in [*range(30), *[17] * 80]
    ]
    text = " ".join([*words, *(word.upper() + "," for word in words[:8]), *words[:8]])
    assert reloaded(tur).encode(text) == on_python(tur).encode(text)


TEXTS = ["", "cats walked " * 400, "café", "őz walked", "😀 cats", "\udcff é\ud800", "a\0b"]


def test_known_versions_of_python_are_read_in_place():
    is_known = sys.version_info < (3, 16) and not sysconfig.get_config_var("Py_GIL_DISABLED")
    assert kernel.reads_in_place == is_known


def test_the_stable_abi_alone_gives_the_same(small, small_file):
    code = f"""if True:
        import sys
        from morphpiece import Tokenizer, _kernel
        tok, texts = Tokenizer.load(sys.argv[1]), {TEXTS!a}
        ids = tok.encode_batch(texts).tolist()
        assert not _kernel.reads_in_place and list(map(tok.decode, ids)) == texts
        print(ids, list(map(tok.encode_with_offsets, texts)))
    """
    expected = f"{list(map(small.encode, TEXTS))} {list(map(small.encode_with_offsets, TEXTS))}"
    assert python(code, small_file, MORPHPIECE_IN_PLACE="off") == expected


def test_subclasses_are_read_as_their_bases(small):
    text, row, number = (type("Own", (base,), {}) for base in (str, list, int))
    engine = small._engine
    for each in TEXTS:
        ids = engine.encode(each)
        assert engine.encode(text(each)) == ids
        for given in (row(ids), list(map(number, ids))):
            assert engine.decode(given, False) == engine.decode(ids, False)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_long_batch(small_file, threads):
    # `extend` would store a finished batch before Python itself noticed the signal.
    code = """if True:
        import _thread, sys, threading
        from morphpiece import Tokenizer
        tok, texts = Tokenizer.load(sys.argv[1]), ["walk" * 10**7] * 4
        results = []
        threading.Timer(0.05, _thread.interrupt_main).start()
        try:
            results.extend(map(tok._engine.encode_batch, [texts], [int(sys.argv[2])]))
        except KeyboardInterrupt:
            print(len(results), *tok.tokenize("cats"))
    """
    assert python(code, small_file, threads) == "0 cat #s"


@pytest.mark.skipif(
    sys.platform != "linux" or "ASAN_OPTIONS" in os.environ, reason="needs a limit on addresses"
)
def test_running_out_of_memory_is_a_memory_error(small_file):
    code = """if True:
        import resource, sys
        from morphpiece import Tokenizer
        tok, data = Tokenizer.load(sys.argv[1]), b"\\xff" * 10**7
        tok.encode_batch(["warm"])
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + 150 * 10**6, -1))
        if resource.getrlimit(resource.RLIMIT_AS)[0] == -1:
            sys.exit(print("unlimited"))
        try:
            tok.encode_batch([data] * 6, threads=1)
        except MemoryError:
            print(*tok.tokenize("cats"))
    """
    if (printed := python(code, small_file)) == "unlimited":
        pytest.skip("qemu ignores a limit on addresses")
    assert printed == "cat #s"

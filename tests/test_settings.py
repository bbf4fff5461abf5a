import pytest

from morphpiece import MorphPieceError
from morphpiece.io.settings import Settings, checked, parse_json, parse_toml, read_text


class Link(Settings):
    part: str
    after: str | list[str] = ""


class Shape(Settings):
    size: int | None = None
    links: tuple[Link, ...] = ()
    named: dict[str, str | Link] = {}  # noqa: RUF012


def read(text):
    return checked(parse_toml(text, "a.toml"), Shape, "a.toml")


def test_settings_come_in_their_shape():
    assert read("size = 3\nnamed.x.part = 'n'") == Shape(3, (), {"x": Link("n")})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sise = 1", "sise: there is no such key here; did you mean size?"),
        ("size = true", "size: give a whole number, not true or false"),
        ("links = [{part = 'n'}, {}]", "links.2.part: this is missing; add it"),
        ("named = {a = 'x', b.pert = 'n'}", "named.b.pert: there is no such key here; did you"),
        ("named.a = {part = 'n', after = ['s', 1]}", "named.a.after.2: give text in quotes, not"),
        ("named.a = 1", "named.a: give text in quotes or a [section], not a whole number"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(text, message):
    with pytest.raises(MorphPieceError) as caught:
        read(text)
    assert str(caught.value).startswith(f"a.toml: {message}")


EXCESSES = {
    "lists": ("size = " + "[" * 5_000 + "]" * 5_000, "nested too deeply"),
    "tables": ("size = " + "{a = " * 5_000 + "1" + "}" * 5_000, "nested too deeply"),
    "decimal": ("\nsize = " + "9" * 5_000, ":2: a number has over 100 digits"),
    "hexadecimal": ("size = 0x" + "f_" * 5_000 + "f", "a number has over 100 digits"),
    "key": ("a." * 40_000 + "a = 1", "a key has over 16 parts"),
    "quoted key": ('\'a\' . "\\"".' * 5_000 + "a = 1", "a key has over 16 parts"),
    "section": ("[[" + "a." * 40_000 + "a]]", "a key has over 16 parts"),
    "inline key": ("a = {b = 1, " + "a." * 40_000 + "a = 1}", "a key has over 16 parts"),
    "file": ("# a comment\n" * 100_000, "over 1,000,000 characters"),
}


@pytest.mark.parametrize(("text", "message"), EXCESSES.values(), ids=EXCESSES)
def test_a_file_past_a_limit_is_refused(write, text, message):
    with pytest.raises(MorphPieceError, match=message):
        read(read_text(write(text, "a.toml")))


@pytest.mark.parametrize("data", [b"[" * 100_000, b"9" * 5_000, b'"\xff"', b""], ids=len)
def test_bad_json_is_refused(data):
    with pytest.raises(MorphPieceError, match=r"a\.json: not valid JSON"):
        parse_json(data, "a.json")

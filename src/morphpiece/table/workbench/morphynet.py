"""Fetching MorphyNet's files into the user's cache."""

import hashlib
from pathlib import Path

from morphpiece.core.language import language_code
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import checksum, write_files, writing
from morphpiece.io.progress import track

COMMIT = "378144f64df58c78db5245af19d16a511ccecf3a"
BASE_URL = f"https://raw.githubusercontent.com/kbatsuren/MorphyNet/{COMMIT}"
TIMEOUT_SECONDS = 30.0

_RETRIES = 2
_REGULAR = ("cat", "ces", "deu", "eng", "fin", "fra", "ita", "mon", "swe")
_INFLECTION_FILES: dict[str, tuple[str, ...]] = {
    **{code: (f"{code}.inflectional.v1.tsv",) for code in _REGULAR},
    "hbs": (),
    "hun": ("hu.inflectional.segmentation.v1.tsv",),
    "pol": (),
    "por": ("pt.inflectional.v1.tsv",),
    "rus": ("rus.inflectional.v1.zip",),
    "spa": ("spa.inflectional.v1.part1.tsv", "spa.inflectional.v1.part2.tsv"),
}


def download(
    language: str, *, base_url: str = BASE_URL, timeout: float = TIMEOUT_SECONDS
) -> list[Path]:
    """A language's derivations, then its inflections if it has any. Cached files are reused."""
    code = language_code(language)
    if code not in _INFLECTION_FILES:
        raise MorphPieceError(
            f"MorphyNet has no {code}; choose from {', '.join(sorted(_INFLECTION_FILES))}, "
            "or build from UniMorph, a treebank or your own list"
        )
    if not base_url.startswith(("http://", "https://")):
        raise MorphPieceError(f"{base_url!r} is no base URL; start it with http:// or https://")
    names = (f"{code}.derivational.v1.tsv", *_INFLECTION_FILES[code])
    names_shown = track(names, "Fetching MorphyNet's files", len(names))
    return [_fetched(base_url.rstrip("/"), code, name, timeout) for name in names_shown]


def _fetched(base_url: str, code: str, name: str, timeout: float) -> Path:
    """A file's checksum is noted when it first arrives, so a copy that changes is fetched again."""
    import pooch  # slow to import

    # Each URL has its own folder, so that a mirror's files never pass for the pinned commit's.
    mirror = hashlib.sha256(base_url.encode()).hexdigest()[:8]
    folder, url = pooch.os_cache("morphpiece") / f"morphynet-{mirror}" / code, f"{base_url}/{code}"
    path, noted = Path(folder, name), Path(folder, f".{name}.sha256")
    with writing(path):
        known = noted.read_text("ascii", "replace") if noted.exists() and path.exists() else None
        folder.mkdir(parents=True, exist_ok=True)
    cache = pooch.create(folder, url, registry={name: known}, retry_if_failed=_RETRIES)
    pooch.get_logger().setLevel("WARNING")
    try:
        cache.fetch(name, downloader=pooch.HTTPDownloader(timeout=timeout, chunk_size=1 << 16))
    except (OSError, ValueError) as error:
        raise MorphPieceError(
            f"cannot download {url}/{name} ({error}); "
            "check the connection, or name a mirror with --base-url"
        ) from None
    if not known:
        with path.open("rb") as file:
            start = file.read(100).lstrip().lower()
        if not start or start.startswith((b"<!doctype", b"<html")):
            path.unlink()
            raise MorphPieceError(f"{url}/{name} gave a web page or nothing; check --base-url")
        write_files(folder, {noted.name: checksum(path).encode()})
    return path

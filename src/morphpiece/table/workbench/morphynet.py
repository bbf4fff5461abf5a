"""Fetching MorphyNet's files into the user's cache."""

import hashlib
import time
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from platformdirs import user_cache_path

from morphpiece.errors import MorphPieceError
from morphpiece.progress import track
from morphpiece.storage.files import replacing
from morphpiece.text.language import language_code

COMMIT = "378144f64df58c78db5245af19d16a511ccecf3a"
BASE_URL = f"https://raw.githubusercontent.com/kbatsuren/MorphyNet/{COMMIT}"
TIMEOUT_SECONDS = 30.0

_PAUSES_SECONDS = (1, 2, 4)
_BLOCK_BYTES = 1 << 16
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


class _WorthRetrying(Exception):
    pass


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
    base_url = base_url.rstrip("/")
    folder = _cache_folder(base_url, code)
    paths = [folder / name for name in (f"{code}.derivational.v1.tsv", *_INFLECTION_FILES[code])]
    for path in paths:
        if not path.is_file():
            # Held in memory until it is whole, so that even a killed process leaves nothing.
            content = _retried_content(f"{base_url}/{code}/{path.name}", path.name, timeout)
            with replacing(path) as temporary:
                temporary.write_bytes(content)
    return paths


def _cache_folder(base_url: str, code: str) -> Path:
    """Each URL has its own, so that a mirror's files never pass for those of the pinned commit."""
    digest = hashlib.sha256(base_url.encode()).hexdigest()[:8]
    folder = user_cache_path("morphpiece") / f"morphynet-{digest}" / code
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MorphPieceError(f"cannot make {folder}: {error.strerror}") from error
    return folder


def _retried_content(url: str, name: str, timeout: float) -> bytearray:
    for pause in _PAUSES_SECONDS:
        with suppress(_WorthRetrying):
            return _content(url, name, timeout)
        time.sleep(pause)
    try:
        return _content(url, name, timeout)
    except _WorthRetrying as error:
        raise MorphPieceError(
            f"cannot download {url} ({error}) in {len(_PAUSES_SECONDS) + 1} tries; "
            "check the connection, or name a mirror with --base-url"
        ) from None


def _content(url: str, name: str, timeout: float) -> bytearray:
    content = bytearray()
    try:
        with urlopen(url, timeout=timeout) as response:
            size = response.length
            blocks = iter(partial(response.read, _BLOCK_BYTES), b"")
            for block in track(blocks, f"Fetching {name}", size and -(-size // _BLOCK_BYTES)):
                content += block
    except HTTPError as error:
        error.close()
        if error.code >= 500 or error.code == HTTPStatus.TOO_MANY_REQUESTS:
            raise _WorthRetrying(error) from None
        raise MorphPieceError(f"cannot download {url} ({error}); check --base-url") from None
    except ValueError as error:
        raise MorphPieceError(f"cannot download {url!r} ({error}); check --base-url") from None
    except (OSError, HTTPException) as error:
        raise _WorthRetrying(getattr(error, "reason", error)) from None
    if size and len(content) < size:
        raise _WorthRetrying(f"it ended after {len(content):,} of {size:,} bytes")
    if not content or content[:100].lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise MorphPieceError(f"{url} gave no data, but a web page or nothing; check --base-url")
    return content

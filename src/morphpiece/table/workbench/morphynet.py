"""Fetching MorphyNet's files into the user's cache."""

import hashlib
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from platformdirs import user_cache_path

from morphpiece.core.language import language_code
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import replace_together
from morphpiece.io.progress import track

COMMIT = "378144f64df58c78db5245af19d16a511ccecf3a"
BASE_URL = f"https://raw.githubusercontent.com/kbatsuren/MorphyNet/{COMMIT}"
TIMEOUT_SECONDS = 30.0

_RETRY = urllib3.Retry(3, redirect=10, backoff_factor=1, status_forcelist=(429, *range(500, 600)))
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
    base_url = base_url.rstrip("/")
    # Each URL has its own folder, so that a mirror's files never pass for the pinned commit's.
    folder = user_cache_path("morphpiece") / f"morphynet-{_sha256(base_url.encode())[:8]}" / code
    paths = [folder / name for name in (f"{code}.derivational.v1.tsv", *_INFLECTION_FILES[code])]
    wanted = [path for path in paths if not _is_cached(path)]
    for path in track(wanted, "Fetching MorphyNet's files", len(wanted)) if wanted else ():
        # Held in memory until it is whole, so that even a killed process leaves nothing.
        content = _content(f"{base_url}/{code}/{path.name}", timeout)
        files = {path.name: content, _checksum_file(path).name: _sha256(content).encode()}
        replace_together(folder, files)
    return paths


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _checksum_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _is_cached(path: Path) -> bool:
    """A copy that has changed since it was fetched is fetched again."""
    stated = _checksum_file(path)
    return path.is_file() and (
        not stated.is_file() or stated.read_bytes() == _sha256(path.read_bytes()).encode()
    )


def _content(url: str, timeout: float) -> bytes:
    try:
        with _connections(url) as pool:
            response = pool.request("GET", url, retries=_RETRY, timeout=timeout)
    except urllib3.exceptions.MaxRetryError as error:
        raise MorphPieceError(
            f"cannot download {url} ({error.reason}) in several tries; "
            "check the connection, or name a mirror with --base-url"
        ) from None
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        raise MorphPieceError(f"cannot download {url!r} ({error}); check --base-url") from None
    if response.status != 200:
        cause = f"{response.status} {response.reason}"
        raise MorphPieceError(f"cannot download {url} ({cause}); check --base-url")
    content = response.data
    if not content or content[:100].lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise MorphPieceError(f"{url} gave no data, but a web page or nothing; check --base-url")
    return content


def _connections(url: str) -> urllib3.PoolManager:
    """urllib3 does not read the environment's proxy settings by itself."""
    parts = urlsplit(url)
    if not (proxy := getproxies().get(parts.scheme)) or proxy_bypass(parts.netloc):
        return urllib3.PoolManager()
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers)

"""Download the files of a Common Crawl path listing sequentially, resuming interrupted downloads."""

import gzip
import shlex
import zlib
from pathlib import Path, PurePosixPath

import requests
import urllib3
from requests.adapters import HTTPAdapter

from geolect import __version__
from geolect.errors import InputError
from geolect.readers.streams import iter_lines
from geolect.readers.table import wrap_read_errors
from geolect.runtime.progress import track_progress

_MAX_ATTEMPTS = 10  # consecutive attempts without progress
_RETRY_POLICY = urllib3.Retry(
    _MAX_ATTEMPTS - 1, status_forcelist=[429, 500, 502, 503, 504], backoff_factor=1, backoff_max=300
)
_CHUNK_BYTES = 1 << 16


def fetch_crawl(
    name: str, output_directory: Path, *, base_url: str, file_type: str, limit: int | None
) -> str:
    """Download the first `limit` files of a crawl and return a summary message.

    `name` is a crawl ID such as CC-MAIN-2024-22, or the path of a local listing.
    """
    listing_path = Path(name)
    if not listing_path.is_file():
        listing_path = _download_file(
            f"crawl-data/{name}/{file_type}.paths.gz", output_directory, base_url
        )
    with wrap_read_errors(listing_path):
        paths = [line.strip() for line in iter_lines(listing_path, "utf-8") if line.strip()]
    files = [
        _download_file(path, output_directory, base_url)
        for path in track_progress(paths[:limit], "Downloading", unit="files")
    ]
    return (
        f"{len(files):,} of the listing's {len(paths):,} files are in {output_directory}. "
        "--limit sets how many.\n"
        f"Next: geolect build {shlex.quote(f'{output_directory}/**/*.{file_type}.gz')}"
    )


def _download_file(path: str, output_directory: Path, base_url: str) -> Path:
    """Download `path` to a .part file, and rename it when it is complete."""
    path_components = PurePosixPath(path).parts
    if path.startswith("/") or ".." in path_components or set(path) & set("\\:"):
        raise InputError(f"The listing holds '{path[:200]}', which is not a path within a crawl.")
    output_path = output_directory.joinpath(*path_components)
    partial_path, url = (
        output_path.with_name(output_path.name + ".part"),
        f"{base_url.rstrip('/')}/{path}",
    )
    retry = _RETRY_POLICY
    with wrap_read_errors(output_path), requests.Session() as session:
        session.mount(url, HTTPAdapter(max_retries=_RETRY_POLICY))
        output_path.parent.mkdir(parents=True, exist_ok=True)
        try:
            while not output_path.exists():
                downloaded_bytes = partial_path.stat().st_size if partial_path.exists() else 0
                if _resume_download(session, url, partial_path, downloaded_bytes):
                    partial_path.replace(output_path)
                else:  # urllib3 retries failed requests, but not interrupted response bodies
                    retry = (
                        _RETRY_POLICY if partial_path.stat().st_size > downloaded_bytes else retry
                    ).increment("GET", url)
                    retry.sleep()
        except (requests.RequestException, urllib3.exceptions.MaxRetryError) as error:
            raise InputError(
                f"{url} failed {_MAX_ATTEMPTS} times: {error}. Run the command again to resume."
            ) from None
    return output_path


def _resume_download(
    session: requests.Session, url: str, partial_path: Path, downloaded_bytes: int
) -> bool:
    """Request `url` from offset `downloaded_bytes`. Return whether the file is now complete."""
    headers = {"User-Agent": f"geolect/{__version__}", "Accept-Encoding": "identity"}
    headers |= {"Range": f"bytes={downloaded_bytes}-"} if downloaded_bytes else {}
    with session.get(url, headers=headers, stream=True, timeout=60) as response:
        if response.status_code not in (200, 206, 416):  # 416: no bytes remain
            raise InputError(f"{url} answered HTTP {response.status_code}.")
        with partial_path.open("wb" if response.status_code == 200 else "ab") as stream:
            try:
                while response.ok and (
                    chunk := response.raw.read1(_CHUNK_BYTES, decode_content=False)
                ):
                    stream.write(chunk)
            except urllib3.exceptions.HTTPError:
                return False
    if is_corrupt := partial_path.stem.endswith(".gz") and not _is_valid_gzip(partial_path):
        partial_path.write_bytes(b"")
    return not is_corrupt


def _is_valid_gzip(path: Path) -> bool:
    try:
        with gzip.open(path) as stream:
            while stream.read(1 << 20):
                pass
    except (OSError, EOFError, zlib.error):
        return False
    return path.stat().st_size > 0

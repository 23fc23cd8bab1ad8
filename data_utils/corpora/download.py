"""Cached downloads, with a progress bar and a checksum where one is known."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pooch
import requests

from sdp_gnn.data_utils.errors import DamagedFileError, SdpError

logger = logging.getLogger(__name__)

OTHER_ADDRESS = "name another address with --url"
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 16


@contextmanager
def downloaded(
    url: str, *, sha256: str | None = None, remedy: str = OTHER_ADDRESS
) -> Iterator[Path]:
    """Yield the cached copy of `url`, fetching it if need be. An error advises `remedy`.

    If the block raises DamagedFileError, the copy is removed from the cache. Otherwise an error
    page that the server sent with status 200 would be kept for ever.
    """
    cache = os.environ.get("SDP_CACHE") or pooch.os_cache("sdp-gnn")
    logger.info("Fetching %s", url)
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS
    )
    try:
        path = Path(pooch.retrieve(url, sha256, path=cache, downloader=downloader))
    except requests.RequestException as error:
        reason = error if isinstance(error, requests.HTTPError) else type(error).__name__
        raise SdpError(
            f"Cannot download {url} ({reason}). Check the connection and try again, or {remedy}."
        ) from error
    except OSError as error:
        raise SdpError(
            f"{cache}: cannot keep the download ({error.strerror or error}). "
            "Free some space, or set SDP_CACHE to another folder."
        ) from error
    except ValueError as error:
        raise SdpError(
            f"{url} does not have the expected SHA-256 checksum {sha256}, and was discarded. "
            f"Try again, or {remedy}."
        ) from error
    try:
        yield path
    except DamagedFileError as error:
        path.unlink(missing_ok=True)
        raise SdpError(
            f"{url} sent a damaged file, or something other than the corpus, which was discarded. "
            f"Try again, or {remedy}."
        ) from error

"""Download one file over HTTP. No other module that handles datasets uses the network."""

import hashlib
import ssl
from contextlib import suppress
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry, exceptions

from mlplr.io.writing import replacing

NO_CONNECTION = "no connection"
CONNECT_TIMEOUT_SECONDS = 2
READ_TIMEOUT_SECONDS = 8
DEFAULT_WAIT_SECONDS = 1  # if a busy server names a time that cannot be parsed
CHUNK_BYTES = 2**16
MAX_TRANSFERS = 3  # of a file whose transfer is cut each time


class _LenientRetry(Retry):
    """A `Retry` that still retries if the header Retry-After is malformed, such as 0.5."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return super().parse_retry_after(retry_after)
        except exceptions.InvalidHeader:
            return DEFAULT_WAIT_SECONDS


# A busy server is asked again. A failure to connect is not retried, so that it is reported at once.
RETRY = _LenientRetry(
    total=3,
    connect=0,
    read=1,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)


def try_download(url: str, path: Path, sha256: str) -> str | None:
    """Save the file at `url` if its checksum is right. Return why that failed, or else None."""
    try:
        content = _get_whole(url, title=path.name)
    except requests.RequestException as error:
        return _describe_failure(error)
    if hashlib.sha256(content).hexdigest() != sha256:
        return "wrong checksum"
    with replacing(path) as stream:
        stream.write(content)
    return None


def _get_whole(url: str, title: str) -> bytes:
    """Like `_get`, but start again if the transfer is cut, which `RETRY` does not cover."""
    for _ in range(MAX_TRANSFERS - 1):
        with suppress(requests.exceptions.ChunkedEncodingError):
            return _get(url, title)
    return _get(url, title)


def _get(url: str, title: str) -> bytes:
    """Return the content at a URL. On a terminal, a progress bar with this title is shown."""
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        timeouts = CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS
        response = session.get(url, stream=True, timeout=timeouts)
        response.raise_for_status()
        content = bytearray()
        with tqdm(desc=title, unit="B", unit_scale=True, disable=None, leave=False) as bar:
            for chunk in response.iter_content(CHUNK_BYTES):
                content += chunk
                bar.update(len(chunk))
        return bytes(content)


def _describe_failure(error: requests.RequestException) -> str:
    """Return a few words that tell a user why a request failed."""
    if isinstance(error, requests.exceptions.SSLError):
        return _describe_tls_failure(error)
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy refused or did not answer; check HTTPS_PROXY"
    if isinstance(error, requests.HTTPError):
        return f"HTTP {getattr(error.response, 'status_code', 'error')}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut"
    if not isinstance(error, requests.ConnectionError | requests.Timeout):
        return str(error)

    # requests wraps the error of urllib3, which after its retries wraps the cause in turn.
    wrapped = error.args[0]
    cause = getattr(wrapped, "reason", wrapped)
    if isinstance(cause, exceptions.ReadTimeoutError):
        return "the transfer stalled"
    # The errors for a refused connection and for an unknown host are subclasses of this one.
    if isinstance(cause, exceptions.ConnectTimeoutError):
        return NO_CONNECTION
    return "the server hung up"


def _describe_tls_failure(error: BaseException) -> str:
    """Return why a secure connection failed, from the error of `ssl` that led to this one."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        reason = getattr(cause, "verify_message", cause)
        return f"the certificate is not trusted: {reason}; REQUESTS_CA_BUNDLE names those that are"
    reason = getattr(cause, "reason", None) or cause or error
    return f"TLS failed with {reason}; if the server speaks plain HTTP, give its URL as http://"

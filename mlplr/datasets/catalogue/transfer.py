"""The only code that uses the network."""

import hashlib
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry, exceptions

from mlplr.io.writing import replacing

UNREACHABLE = "no connection"
SECONDS_TO_CONNECT, SECONDS_OF_SILENCE = 2, 8
# A busy server is asked again. A missing network is not, so that it is found out at once.
RETRY = Retry(
    total=3,
    connect=0,
    read=1,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)


def transfer(url: str, path: Path, sha256: str) -> str | None:
    """Save a verified file, or say why not."""
    try:
        content = _get(url, path.name)
    except requests.exceptions.SSLError:
        return "the certificate is not trusted; REQUESTS_CA_BUNDLE names those that are"
    except requests.exceptions.ProxyError:
        return "the proxy refused or did not answer; check HTTPS_PROXY"
    except requests.HTTPError as error:
        return f"HTTP {getattr(error.response, 'status_code', 'error')}"
    except requests.exceptions.ChunkedEncodingError:
        return "the transfer was cut"
    except (requests.ConnectionError, requests.Timeout) as error:
        return _kind_of_silence(getattr(error.args[0], "reason", error.args[0]))
    except requests.RequestException as error:
        return str(error)
    if hashlib.sha256(content).hexdigest() != sha256:
        return "wrong checksum"
    with replacing(path) as stream:
        stream.write(content)
    return None


def _get(url: str, name: str) -> bytes:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        response = session.get(url, stream=True, timeout=(SECONDS_TO_CONNECT, SECONDS_OF_SILENCE))
        response.raise_for_status()
        content = bytearray()
        with tqdm(desc=name, unit="B", unit_scale=True, disable=None, leave=False) as bar:
            for chunk in response.iter_content(2**16):
                content += chunk
                bar.update(len(chunk))
        return bytes(content)


def _kind_of_silence(reason: object) -> str:
    if isinstance(reason, exceptions.ReadTimeoutError):
        return "the transfer stalled"
    # A refused connection and an unknown host are kinds of this too.
    return (
        UNREACHABLE if isinstance(reason, exceptions.ConnectTimeoutError) else "the server hung up"
    )

"""HTTP requests that go through the user's proxy, retry politely, and keep tokens to their host."""

from __future__ import annotations

import base64
import functools
import http.client
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from typing import TypeVar
from urllib.parse import unquote, urljoin, urlsplit

from .. import progress
from ..errors import PaddockError
from . import rate_limits
from .rate_limits import RateLimitError

T = TypeVar("T")

_ATTEMPTS = 6
# Hugging Face counts requests in windows of five minutes, and GitHub in hours.
_PATIENCE = 310
_PASSING = (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError, ssl.SSLError)
_REDIRECTS = (301, 302, 303, 307, 308)
_ADVICE = "Check the address and the network. Proxies and tokens go in paddock_download_env."
_BY_STATUS = {
    401: "A token in paddock_download_env is missing, wrong or expired.",
    404: "The server has no such file. Check the version, or the model's name.",
}
# Tells the controller which file is meant, so that it can resume and verify its own download.
DIGEST_HEADER = "X-Paddock-Digest"
# It answers only when it has the whole file.
RELAY_SECONDS = 86400
# In place of a relay, for a run that is to download nothing.
NOWHERE = "nowhere"


class DownloadNeededError(progress.PostponedError):
    """Raised by any request in a run that is to download nothing."""


class RefusedError(PaddockError):
    """A download failed with an HTTP status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def relayed(url: str, relay: str) -> str:
    return f"{relay}/{url.replace('://', '/', 1)}" if relay else url


def unrelayed(url: str, relay: str) -> str:
    return url.removeprefix(f"{relay}/").replace("/", "://", 1) if relay and url.startswith(f"{relay}/") else url


class _StopAtRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_arguments: object, **_options: object) -> None:
        return None


class Web:
    def __init__(self, environment: Mapping[str, str], relay: str = "") -> None:
        """Take the proxies and the relay. With a relay, all goes to the controller, which follows the redirects."""
        self.environment, self.relay = environment, relay
        self.pause = 1.0
        # The most seconds that one download waits for rate limits.
        self.patience = _PATIENCE
        self._logins: dict[tuple[str, str], str] = {}

    def log_in(self, url: str) -> str:
        """Return the address without its name and password, which from now on go to that site alone."""
        parts = urlsplit(url)
        login, _at, site = parts.netloc.rpartition("@")
        if login:
            pair = unquote(login if ":" in login else f"{login}:")
            self._logins[parts.scheme, site] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        return parts._replace(netloc=site).geturl()

    def open(
        self, url: str, headers: Mapping[str, str] | None = None, token: str = "", method: str = "GET"
    ) -> http.client.HTTPResponse:
        """Make a request, following redirects. HEAD stops at another host, to return the publisher's own headers."""
        if self.relay == NOWHERE:
            raise DownloadNeededError
        asked, url, token = url, relayed(url, self.relay), token.strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise PaddockError(f"The token for {asked} has a space or an odd character. Correct paddock_download_env.")
        home, timeout = urlsplit(url)[:2], RELAY_SECONDS if self.relay else 60
        for _hop in range(10):
            request = urllib.request.Request(url, headers={"User-Agent": "paddock", **(headers or {})}, method=method)
            if urlsplit(url)[:2] != home:
                token = ""  # For good, so that another site cannot choose what it is used for.
            if token:
                request.add_header("Authorization", f"Bearer {token}")
            elif login := self._logins.get(urlsplit(url)[:2]):
                request.add_header("Authorization", login)
            try:
                response: http.client.HTTPResponse = self._opener(url).open(request, timeout=timeout)
            except urllib.error.HTTPError as error:
                if error.code not in _REDIRECTS:
                    rate_limits.check(asked, error)
                    raise
                following = urljoin(url, error.headers.get("Location", ""))
                if method == "HEAD" and urlsplit(following)[:2] != home:
                    return error  # type: ignore[return-value]
                error.close()
                if urlsplit(following).scheme not in ("https", urlsplit(url).scheme):
                    raise PaddockError(f"{url} redirects to an unencrypted address. Use another source.") from None
                url = following
            else:
                return response
        raise PaddockError(f"{url} redirects without end. {_ADVICE}")

    def text(self, url: str, token: str = "") -> str:
        def attempt() -> str:
            with self.open(url, token=token) as response:
                return response.read(8 * 1024 * 1024).decode("utf-8-sig", errors="replace")

        return self.persist(url, attempt)

    def persist(self, url: str, attempt: Callable[[], T], reached: Callable[[], int] = lambda: 0) -> T:
        """Call `attempt`, and retry a failure that may pass. One that got further than any before it is not counted."""
        failures, waited, furthest = 0, 0.0, reached()
        while True:
            try:
                return attempt()
            except (RateLimitError, *_PASSING) as error:
                failures, waited = (0, 0.0) if reached() > furthest else (failures + 1, waited)
                furthest = max(furthest, reached())
                wait = self.pause * 2 ** (failures - 1)
                if isinstance(error, RateLimitError):
                    # Where it names no time, GitHub asks for a minute, and for longer each time.
                    wait = 60 * max(wait, self.pause) if error.seconds is None else error.seconds
                    waited, why = waited + wait, "is limiting requests"
                    if waited >= self.patience or failures >= _ATTEMPTS:
                        raise
                elif _may_pass(error) and failures < _ATTEMPTS:
                    why = "failed to answer"
                else:
                    raise _failure(url, error) from None
                with progress.step(f"Waiting {max(1, round(wait))} s, because {urlsplit(url).hostname} {why}"):
                    time.sleep(wait)

    def _opener(self, url: str) -> urllib.request.OpenerDirector:
        names = {name.lower(): value for name, value in self.environment.items() if value}
        proxies = {kind: names[f"{kind}_proxy"] for kind in ("http", "https", "no") if f"{kind}_proxy" in names}
        if urllib.request.proxy_bypass_environment(urlsplit(url).netloc, proxies):  # type: ignore[attr-defined]
            proxies = {}
        context = _trusting(self.environment.get("SSL_CERT_FILE"))
        handlers = (urllib.request.ProxyHandler(proxies), urllib.request.HTTPSHandler(context=context))
        return urllib.request.build_opener(*handlers, _StopAtRedirect)


@functools.cache
def _trusting(authorities: str | None) -> ssl.SSLContext:
    """Load a file of authorities, or else the system's. That takes longer than most requests, so it is done once."""
    return ssl.create_default_context(cafile=authorities)


def _may_pass(error: Exception) -> bool:
    if not isinstance(error, urllib.error.HTTPError):
        return not isinstance(getattr(error, "reason", None), ssl.SSLCertVerificationError)
    error.close()
    return error.code in (408, 500, 502, 503, 504)


def _failure(url: str, error: Exception) -> PaddockError:
    if not isinstance(error, urllib.error.HTTPError):
        return PaddockError(f"Could not download {url}: {getattr(error, 'reason', error)}. {_ADVICE}")
    return RefusedError(f"Could not download {url}: {error}. {_BY_STATUS.get(error.code, _ADVICE)}", error.code)

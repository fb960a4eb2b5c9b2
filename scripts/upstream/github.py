"""GitHub's REST API, one request at a time, by its rules for paging and rate limits."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any

import requests

_ATTEMPTS = 5
_MAX_PAGES = 50
# Not there, an empty repository, and issues turned off.
_NOTHING = (404, 409, 410, 422)


class GitHubError(Exception):
    """One question went unanswered."""


class ExhaustedError(GitHubError):
    """No more may be asked for now."""


class GitHub:
    def __init__(self, url: str, token: str, patience: float, sleep: Callable[[float], None] = time.sleep) -> None:
        self.url, self.patience, self.sleep = url.rstrip("/"), patience, sleep
        self.session = requests.Session()
        self.session.headers.update({"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"})
        if token:
            self.session.headers["Authorization"] = f"Bearer {token}"
        self.wait = 0.0

    def one(self, path: str) -> Any:
        response = self._get(f"{self.url}/{path}", {})
        return None if response is None else response.json()

    def all(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        url, query = f"{self.url}/{path}", query | {"per_page": "100"}
        for _ in range(_MAX_PAGES):
            response = self._get(url, query)
            if response is None:
                return
            yield from response.json()
            url, query = response.links.get("next", {}).get("url", ""), {}
            if not url:
                return
            if not url.startswith(f"{self.url}/"):
                raise GitHubError(f"the next page of {path} is on another site, which must not get the token")
        raise GitHubError(f"{path} has more than {_MAX_PAGES} pages")

    def _get(self, url: str, query: dict[str, str]) -> requests.Response | None:
        for attempt in range(_ATTEMPTS):
            if self.wait > self.patience:
                raise ExhaustedError(f"GitHub asks for a wait of {self.wait:.0f} s. Set GITHUB_TOKEN, or raise --wait.")
            if self.wait:
                self.sleep(self.wait)
            try:
                response = self.session.get(url, params=query, timeout=60)
            except requests.RequestException as error:
                raise GitHubError(f"{url} could not be reached ({type(error).__name__})") from None
            self.wait = _wait_after(response, attempt)
            if response.ok:
                return response
            if response.status_code in _NOTHING:
                return None
            if not self.wait:
                break
        kind = ExhaustedError if self.wait and response.status_code < 500 else GitHubError
        raise kind(f"{url} answered HTTP {response.status_code}")


def _wait_after(response: requests.Response, attempt: int) -> float:
    """Return how long to wait before the next request, whichever that is."""
    headers, status = response.headers, response.status_code
    if headers.get("Retry-After", "").isdecimal():
        return max(1, int(headers["Retry-After"]))
    if headers.get("X-RateLimit-Remaining") == "0":
        return max(1, int(headers.get("X-RateLimit-Reset", 0)) - time.time() + 1)
    if status == 429 or (status == 403 and "rate limit" in response.text.lower()):
        return 60.0 * 2.0**attempt
    return 2.0**attempt if status >= 500 else 0

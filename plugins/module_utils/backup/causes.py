"""Tell from what restic has printed why it failed. Its exit status says so only from version 0.17 on."""

import re

from ..errors import PaddockError


class LockedError(PaddockError):
    """Another restic holds a lock on the repository."""


class NoRepositoryError(PaddockError):
    """The place can be reached, and has no repository."""


# The first that matches counts: restic asks whether there is a repository whatever has kept it from reading one.
_CAUSES = (
    (
        r"repository is already locked",
        LockedError,
        "The repository is locked. Try again when the other restic has ended. If none runs, the lock lapses by itself.",
    ),
    (
        r"no space left|quota ?exceeded|insufficient storage",
        PaddockError,
        "A disk is full: the repository's, or the one that is named below. Free some space on it.",
    ),
    (r"wrong password", PaddockError, "The password is not this repository's. Correct paddock_backup_password."),
    (
        r"host key verification failed|permission denied \(",
        PaddockError,
        "SSH does not let this account in. It needs a known host, and a key with no passphrase in ~/.ssh.",
    ),
    (
        r"executable file not found",
        PaddockError,
        "A program that this kind of repository needs is missing. Run site.yml, which installs it.",
    ),
    (
        r"x509:",
        PaddockError,
        "The repository's certificate is not trusted. Name its authority's file in paddock_backup_env: RESTIC_CACERT.",
    ),
    (
        r"connection (refused|reset|closed|lost|timed out)|no route to|unreachable|no such host|could not resolve"
        r"|i/o timeout|unexpected eof|broken pipe",
        PaddockError,
        "The repository cannot be reached. Check its server, the network and paddock_backup_repository.",
    ),
    (
        r"permission denied|read-only file system|access denied|unauthorized|forbidden|\(40[13]\)|access key",
        PaddockError,
        "Access is refused. Check the repository's owner and mode, or the keys in paddock_backup_env.",
    ),
    (
        r"is there a repository at|repository does not exist|unable to open config file|bucket not found",
        NoRepositoryError,
        "There is no repository at paddock_backup_repository. If it is on a disk or a share, mount that.",
    ),
)


def error(verb: str, said: str) -> PaddockError:
    last = "\n".join(line[:500] for line in said.strip().splitlines()[-8:])
    for pattern, kind, cause in _CAUSES:
        if re.search(pattern, last, re.IGNORECASE):
            return kind(f"{cause}\nrestic {verb} said: {last}")
    return PaddockError(f"restic {verb} failed:\n{last}")

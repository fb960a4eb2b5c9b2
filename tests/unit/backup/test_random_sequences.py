"""Random sequences of everything that moves data, against a model of what has to exist. restic is a stand-in here.

Each write puts a new word into a folder. The model knows which word each folder has, what each backup has, and which
words may never vanish: those that a restore or a rollback has replaced, until their service is purged.
"""

import contextlib
import itertools
import random

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from tests.support.backups import listed, settings
from tests.support.stand_in_host import standalone

PORTS = {"one": 7012, "two": 7013}
STEPS = 30


class Model:
    def __init__(self, host, seed):
        self.host, self.random, self.numbers = host, random.Random(seed), itertools.count()
        # By service: its word, and the words that lie aside.
        self.words, self.aside = {}, {name: set() for name in PORTS}
        # By service: the version that runs, and the last release as its version and its word.
        self.versions, self.earlier = {}, {}
        self.backups = {}

    def step(self):
        name, other = self.random.sample(sorted(PORTS), 2)
        if other not in self.versions:
            name = self.random.choice([name, other])
        choices = [self.deploy]
        choices += [self.change, self.fail, self.back_up, self.purge] * (name in self.versions)
        choices += [self.restore] * 2 * any(name in saved for saved in self.backups.values())
        choices += [self.roll_back] * 2 * (name in self.earlier)
        self.random.choice(choices)(name)
        self.check()
        for name in self.versions:
            self.words[name] = f"word {next(self.numbers)}."
            files.write(self.file(name), self.words[name].encode())

    def deploy(self, name):
        version = f"v{next(self.numbers)}"
        self.interrupted(lambda: self.host.deploy(self.service(name, version)))
        if self.running(name) == version:
            if name in self.versions:
                self.earlier[name] = (self.versions[name], self.words[name])
            self.versions[name] = version

    def change(self, name):
        value = str(next(self.numbers))
        self.interrupted(lambda: self.host.deploy(self.service(name, self.versions[name], env={"SETTING": value})))
        if self.host.process(name).environment.get("SETTING") == value:
            self.earlier[name] = (self.versions[name], None)

    def fail(self, name):
        """Deploy a version that ruins its data and ends."""

        def deploy():
            program = self.host.program("bad", lambda process: (process.home / "memory").write_text("ruined"))
            with contextlib.suppress(PaddockError):
                self.host.deploy(standalone(name, PORTS[name], program=program))

        self.interrupted(deploy)

    def back_up(self, name):
        finished = self.interrupted(lambda: self.command("backup"))
        new = {row["snapshot"] for row in listed(self.host)} - self.backups.keys()
        assert len(new) in ((1,) if finished else (0, 1))
        self.backups |= {snapshot: dict(self.words) for snapshot in new}

    def restore(self, name):
        snapshot = self.random.choice([snapshot for snapshot, saved in self.backups.items() if name in saved])
        finished = self.interrupted(lambda: self.command("restore", "--snapshot", snapshot, name))
        if finished or self.found(name) == self.backups[snapshot][name]:
            self.replace(name, self.backups[snapshot][name])

    def roll_back(self, name):
        version, word = self.earlier.pop(name)
        self.interrupted(lambda: self.command("rollback", name))
        if word and self.running(name) == version:
            self.replace(name, word)
            self.versions[name] = version

    def purge(self, name):
        self.interrupted(lambda: self.command("purge", "--yes", name))
        if self.running(name):
            return
        if name in self.host.stored.descriptions():
            self.command("purge", "--yes", name)
        gone = {self.words.pop(name), *self.aside[name]}
        assert not gone & self.on_disk()
        del self.versions[name]
        self.earlier.pop(name, None)
        self.aside[name].clear()

    def check(self):
        assert {name: self.found(name) for name in PORTS if self.found(name)} == self.words
        assert {name: self.running(name) for name in PORTS if self.running(name)} == self.versions
        assert set().union(*self.aside.values()) <= self.on_disk()
        assert self.host.leftovers() == []

    def interrupted(self, work):
        """Do the work or, every other time, kill it or cut the power on the way. Return whether it got to its end."""
        fatal, numbers, finished = self.random.choice([-1, self.random.randrange(120)]), itertools.count(), False
        with self.host.steps.watched(lambda step: next(numbers) == fatal):
            work()
            finished = True
        if not finished:
            if self.random.random() < 0.5:
                self.host.boot()
            self.host.deploy()
        return finished

    def command(self, *words):
        status, said = self.host.paddock(*words)
        assert status == 0, said

    def replace(self, name, word):
        self.aside[name] |= {self.words[name]} if name in self.words else set()
        self.words[name] = word

    def service(self, name, version, **changes):
        return standalone(name, PORTS[name], program=self.host.program(version), **changes)

    def running(self, name):
        return self.host.process(name) and self.host.process(name).version

    def file(self, name):
        return self.host.layout.data_home(name) / "memory"

    def found(self, name):
        return files.read_text(self.file(name))

    def on_disk(self):
        return {path.read_text() for path in self.host.layout.home.rglob("memory")}


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_lost_and_nothing_is_left_behind(host, seed):
    host.deploy(standalone(), host=settings(host, keep={}))
    assert host.paddock("backup")[0] == 0
    model = Model(host, seed)
    model.backups = {row["snapshot"]: {} for row in listed(host)}
    for _ in range(STEPS):
        model.step()

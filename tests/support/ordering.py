"""The order of the host tests' files. Each leaves its host as it found it, so any order will do."""

import os
import random


def rank(item):
    """A key that sorts tests by file: by name or, if PADDOCK_TEST_SEED is set, as that shuffles them."""
    seed = os.environ.get("PADDOCK_TEST_SEED")
    return random.Random(f"{seed} {item.path.name}").random() if seed else item.path.name

"""The role in docs/adding-a-service.md, deployed from outside the collection."""

import re

from lab.common import ROOT

from tests.support.machine import ON_DEBIAN_13
from tests.support.scripted import ask


@ON_DEBIAN_13
def test_the_guides_role_deploys_a_ninth_assistant(full, tmp_path):
    guide = (ROOT / "docs/adding-a-service.md").read_text()
    for name, content in re.findall(r"^`([\w/.]+)`[^\n]*\n\n```\w+\n(.*?)^```", guide, re.MULTILINE | re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    others = full.pids()
    full.play(playbook=str(tmp_path / "parrot.yml"))
    assert ask(full, "parrot", "SAY:ninth") == "said ninth"
    assert full.run("curl -fsS -d {} 127.0.0.1:7200/v1/chat/completions").rc == 22
    assert "PARROT_TOKEN" in full.sh("parrot-ctl url")
    assert full.play(playbook=str(tmp_path / "parrot.yml")).changed == 0
    assert full.pids() == others
    full.sh("paddock purge --yes parrot")

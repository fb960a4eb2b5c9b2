"""Inventories as people write them, read by Ansible's own loader."""

import pytest

from plugins.module_utils.errors import PaddockError
from tests.support.inventory import describe


@pytest.mark.parametrize(
    ("spelt", "plain"),
    [
        ('nanobot_port: " 8791"', "nanobot_port: 8791"),
        ("nanobot_port: '{{ 8790 + 1 }}'", "nanobot_port: 8791"),
        ("local_llm_context: 80,000", "local_llm_context: 80000"),
        ("local_llm_device: 0000:03:00.0", "local_llm_device: '0000:03:00.0'"),
        ("paddock_gpu_memory_mb: {'0A:00.0': '8192'}", "paddock_gpu_memory_mb: {'0000:0a:00.0': 8192}"),
        ("paddock_reserve_mb: '0'", "paddock_reserve_mb: 0"),
        ("nanobot_ui: 'No'", "nanobot_ui: false"),
        ("nanobot_profile: Strict", "nanobot_profile: strict"),
        ("nanobot_private_mounts: health 'my diary'", "nanobot_private_mounts: [health, my diary]"),
        ("nanobot_extra_args: --name 'a b'", "nanobot_extra_args: [--name, a b]"),
        ("nanobot_version: 0.30", "nanobot_version: '0.30'"),
        ("nanobot_env: {PIN: 0123}", "nanobot_env: {PIN: '0123'}"),
        ("nanobot_env: {PIN: !unsafe '0123', T: !unsafe 12:30}", "nanobot_env: {PIN: '0123', T: '12:30'}"),
        ("nanobot_env: !unsafe {PIN: '0123', N: 0123}", "nanobot_env: {PIN: '0123', N: '0123'}"),
        ("\ufeffnanobot_env:\r\n  PIN: 0123\r\n", "nanobot_env: {PIN: '0123'}"),
    ],
)
def test_ordinary_spellings(tmp_path, spelt, plain):
    assert describe(tmp_path, spelt) == describe(tmp_path, plain) != describe(tmp_path, "")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("nanobot_prot: 1", "Did you mean nanobot_port"),
        ("nanbot_port: 1", "Did you mean nanobot_port"),
        ("NANOBOT_PORT: 1", "Did you mean nanobot_port"),
        ("paddock_usr: ai", "Did you mean paddock_user"),
        ("padock_user: ai", "Did you mean paddock_user"),
        ("paddock_user: a b", "not an account name"),
        ("nanobot_port: high", "nanobot_port is 'high', which is not a whole number"),
        ("nanobot_port: true", "not a whole number"),
        ("nanobot_port: 1e999999999", "not a whole number"),
        ("nanobot_port:", "not a whole number"),
        ("nanobot_timeout: 0", "nanobot_timeout is 0. Set it to a positive number"),
        ("local_llm_idle_seconds: -1", "local_llm_idle_seconds is -1"),
        ("paddock_gpu_memory_mb: {'0a:00.0': lots}", "paddock_gpu_memory_mb is 'lots', which is not a whole number"),
        ("paddock_backup_keep: {daily: all}", "paddock_backup_keep: daily is 'all', which is not a whole number"),
        ("nanobot_peers: {a: b}", "nanobot_peers must be a list"),
        ("nanobot_ui: maybe", "nanobot_ui is 'maybe'"),
        ("nanobot_state: stoped", "Did you mean stopped"),
        ("nanobot_env: {DEBUG: yes}", "nanobot_env: DEBUG is not text"),
        ("nanobot_env: {DEBUG: }", "nanobot_env: DEBUG has no value"),
        (f"local_llm_model_sha256: {'a' * 64}", "local_llm_model names no file"),
        ('nanobot_env: {PIN: !unsafe "0123\\n"}', "nanobot_env: PIN is not text"),
        ("nanobot_env: [A=1]", "nanobot_env must be a mapping"),
        ("nanobot_env: {A: '{{ nothing }}'}", "nanobot_env cannot be evaluated: .* not defined .*'nothing'"),
        ("nanobot_secrets: {A: '{{ vault_a }}'}", r"nanobot_secrets cannot be evaluated: .* not defined\. Define"),
        ("nanobot_secrets: {A: '{{ a b'}", r"nanobot_secrets cannot be evaluated\. If it holds"),
        ("nanobot_extra_args: --name 'a", "unclosed quote"),
        ("local_llm_context: 8192", "local_llm_context is 8192, too little for nanobot"),
        ("local_llm_context: 80k", "not a whole number"),
        ("local_llm_device: cuda0", "local_llm_device cannot be"),
        ("{local_llm_device: cpu, local_llm_backend: cuda}", "Set one to auto"),
        ("local_llm_model: /m-00002-of-00003.gguf", "Name its first part"),
        ("{local_llm_side_model: auto, local_llm_side_port: 50080}", "are both 50080"),
    ],
)
def test_a_mistake_names_the_variable_and_the_fix(tmp_path, variables, message):
    with pytest.raises(PaddockError, match=message):
        describe(tmp_path, variables)


def test_a_bomb_of_aliases_is_refused(tmp_path):
    levels = "".join(f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 20))
    with pytest.raises(PaddockError, match="nanobot_config is too large"):
        describe(tmp_path, f"nanobot_config:\n  l0: &l0 [x]\n{levels}")

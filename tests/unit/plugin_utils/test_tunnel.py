import shlex

from plugins.plugin_utils import tunnel


class Connection(dict):
    """A stand-in for the options of Ansible's ssh connection."""

    transport = "ssh"
    get_option, set_option = dict.__getitem__, dict.__setitem__


def test_downloads_are_not_compressed_and_the_users_options_are_kept_and_put_back(tmp_path):
    usual = {"ssh_args": "-C -o 'ProxyCommand=ssh -C -W %h:%p jump'", "ssh_extra_args": "-4"}
    connection = Connection(usual)
    with tunnel.forward(connection, {"paddock_cache_dir": str(tmp_path), "paddock_download_env": {}}, []) as (port, _):
        assert shlex.split(connection["ssh_args"]) == ["-o", "ProxyCommand=ssh -C -W %h:%p jump"]
        assert connection["ssh_extra_args"].startswith("-4 ")
        assert f"-R 127.0.0.1:{port}:" in connection["ssh_extra_args"]
    assert connection == usual

"""What Paddock is compared with: a role for each service, with seven built-in tasks that keep its files as they are."""

import json

_READ = """
import json, pathlib
found = {}
for path in pathlib.Path.home().glob(".local/state/paddock/services/*/description.json"):
    service, unit = json.loads(path.read_text()), json.loads(path.with_name("runnable.json").read_text())["unit"]
    if not (service["implied"] or service["part_of"]):
        files = [path, *map(path.with_name, ("runnable.json", "artefacts.json"))]
        files.append(pathlib.Path.home() / f".local/bin/{service['name'].removesuffix('-cli')}-ctl")
        files.append(pathlib.Path.home() / f".config/systemd/user/{unit}.service")
        found[service["role"]] = {"unit": unit, "files": {str(file): file.read_text() for file in files}}
print(json.dumps(found))
"""


def write(inventory, machine):
    """Return the playbook."""
    services = json.loads(machine.owner.check_output("python3 -c %s", _READ))
    assert len(services) == 14, list(services)
    for role, service in services.items():
        paths = list(service["files"])
        tasks = [{"file": {"path": paths[0].rpartition("/")[0], "state": "directory"}}]
        tasks += [{"copy": {"src": f"file{number}", "dest": path}} for number, path in enumerate(paths)]
        tasks += [{"systemd_service": {"name": f"{service['unit']}.service", "scope": "user", "state": "started"}}]
        folder = inventory.save(f"roles/{role}/tasks/main.yml", tasks).parents[1] / "files"
        folder.mkdir()
        for number, content in enumerate(service["files"].values()):
            (folder / f"file{number}").write_text(content)
    return inventory.save("ordinary.yml", [{"hosts": "all", "gather_facts": False, "roles": list(services)}])

---
# The containerised host that `make demo` boots.
all:
  hosts:
    demo:
      ansible_user: root
      ansible_ssh_common_args: -F {{ (inventory_dir ~ '/../../.lab/demo.ssh') | quote }}

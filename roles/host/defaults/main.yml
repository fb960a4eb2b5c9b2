---
host_packages: []

---
host_packages: []
host_inference: []

---
version: 1
dependencies:
  system: bindep.txt

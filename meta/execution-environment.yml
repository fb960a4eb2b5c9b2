---
dependencies:
  system: bindep.txt

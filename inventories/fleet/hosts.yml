---
# An example. Put your own hosts here.
all:
  children:
    inference:
      hosts:
        gpu1.example.org:
        gpu2.example.org:
    assistants:
      hosts:
        desk.example.org:

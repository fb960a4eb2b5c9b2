---
# The quick part of `make check`, with the tools that it has put in .venv.
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, language: system, entry: .venv/bin/ruff check --force-exclude, types: [python]}
      - {id: format, name: format, language: system, entry: .venv/bin/ruff format --force-exclude, types: [python]}
      - {id: yamllint, name: yamllint, language: system, entry: .venv/bin/yamllint --strict, types: [yaml]}
      - id: reference
        name: reference
        language: system
        entry: .venv/bin/python scripts/reference --check
        files: ^roles/|reference|rolegen
        pass_filenames: false

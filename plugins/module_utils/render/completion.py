"""Shell completion. The scripts ask the command itself, so they cannot fall behind it."""

from collections.abc import Iterable

_BASH = """\
# Managed by Paddock. Changes are overwritten.
_paddock() {
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)" -- "$2")
}
complete -o default -F _paddock COMMANDS
"""
# This works both when sourced and when loaded from fpath.
_ZSH = """\
#compdef COMMANDS
# Managed by Paddock. Changes are overwritten.
_paddock() {
    compadd -- ${(f)"$($words[1] --complete ${words[2,CURRENT-1]} 2>/dev/null)"} || _files
}
if [[ $funcstack[1] == _paddock ]]; then _paddock; else compdef _paddock COMMANDS; fi
"""


def script(shell: str, commands: Iterable[str]) -> str:
    return (_BASH if shell == "bash" else _ZSH).replace("COMMANDS", " ".join(commands))

"""Reads a command line, if it is so simple that bash can read it in no other way."""

import os
import re
import shlex
from pathlib import Path

from ..core.action import Command
from ..core.errors import Trouble
from ..core.i18n import _
from .paths import inside, is_secret

# No quote may hold what could become a command in a program that hands its arguments to a shell.
_QUOTED = r"[^'\"$`\\;&|<>]"
_WORD = rf"""(?:[\w@%+=:,./^~*?\[\]-]|'(?:{_QUOTED}|")*'|"(?:{_QUOTED}|')*")++"""
_SIMPLE = re.compile(rf" *({_WORD}(?: +(?!2>){_WORD})*)(?: +2>&1)? *(&&|\|\||[;|]|\Z)")
# The shell would put other words in its place.
_EXPANDS = re.compile(r"[*?\[]|^~")
_ASSIGNS = re.compile(r"[\w.]+[:+?!]*=")

_LOOKS = ("status", "diff", "log")
# Git takes abbreviations too, so what is harmless is listed rather than what is not.
_OPTIONS = """
    short long branch porcelain untracked-files ignored verbose show-stash renames no-renames
    cached staged stat shortstat numstat dirstat summary compact-summary name-only name-status raw
    patch no-patch unified word-diff color no-color check exit-code quiet diff-filter relative
    find-renames merge-base minimal patience histogram function-context no-ext-diff no-textconv
    ignore-all-space ignore-space-change ignore-blank-lines ignore-submodules
    oneline graph decorate no-decorate all branches tags remotes max-count skip since after until
    before author committer grep regexp-ignore-case merges no-merges first-parent reverse follow
    abbrev abbrev-commit date format pretty left-right topo-order date-order
"""
_OPTION = re.compile(
    rf"--(?:{'|'.join(_OPTIONS.split())})(?:=.*)?|-[bsuvwpizRMW]+|-u(?:no|all|normal)|-[nUM]?\d*"
    r"|-[SG].*|--"
)


def read(line: str, workspace: Path) -> tuple[Command, ...]:
    """Its commands, after any `cd` within the workspace. There are none if it is not simple."""
    chain = _split(line)
    directory: Path | None = workspace
    if chain[1:] and chain[0][0][0] == "cd" and chain[0][1] in ("&&", ";"):
        directory = _enter(workspace, workspace, chain.pop(0)[0][1:])
    if directory is None:
        return ()
    # Elsewhere, a path would name another program than the owner meant.
    if directory != workspace and any(re.match(r"[^/].*/", words[0]) for words, _then in chain):
        return ()
    return tuple(Command(words, _looks(words, workspace, directory)) for words, _then in chain)


def words_of(listed: str) -> tuple[str, ...]:
    """Those of an entry in permissions.commands, or Trouble."""
    chain = _split(listed)
    if len(chain) != 1 or chain[0][0][0] == "cd":
        raise Trouble(
            _("%s is not one plain command. Use commas, as in: pytest, make check") % listed
        )
    return chain[0][0]


def _split(line: str) -> list[tuple[tuple[str, ...], str]]:
    """Each command's words, and what joins it to the next."""
    line, chain, at = line.strip(" \n"), [], 0
    while line.isprintable() and (found := _SIMPLE.match(line, at)):
        words, at = tuple(shlex.split(found[1])), found.end()
        # In front that sets a variable, and behind `make` it can set the program to run.
        if any(map(_ASSIGNS.match, words)):
            break
        chain.append((words, found[2]))
        if not found[2]:
            return chain
    return []


def _enter(workspace: Path, start: Path, names: tuple[str, ...]) -> Path | None:
    if len(names) != 1 or _EXPANDS.search(names[0]) or names[0].startswith("-"):
        return None
    path = _within(workspace, start, names[0])
    return path if path and path.is_dir() else None


def _within(workspace: Path, start: Path, name: str) -> Path | None:
    try:
        return None if ".." in Path(name).parts else inside(workspace, str(start / name))
    except Trouble:
        return None


def _looks(words: tuple[str, ...], workspace: Path, start: Path) -> bool:
    """Whether it shows git's status, diff or log, and can neither write nor run anything."""
    program, *rest = words
    directory: Path | None = start
    while directory and rest[:1] in (["--no-pager"], ["-C"]):
        if rest.pop(0) == "-C":
            directory, rest = _enter(workspace, directory, tuple(rest[:1])), rest[1:]
    if program != "git" or not directory or not rest or rest[0] not in _LOOKS:
        return False
    # Ordinary files can pose as a repository, whose configuration names a program to run.
    above = (each for each in (directory, *directory.parents) if each.is_relative_to(workspace))
    if any(os.path.lexists(each / "HEAD") for each in above):
        return False
    return all(_is_harmless(word, workspace, directory) for word in rest[1:])


def _is_harmless(word: str, workspace: Path, directory: Path) -> bool:
    if word.startswith("-"):
        return bool(_OPTION.fullmatch(word))
    # A pattern could become an option, or the name of a secret.
    if _EXPANDS.search(word):
        return False
    paths = [_within(workspace, directory, name) for name in {word, word.rpartition(":")[2]}]
    return all(path and not is_secret(path.relative_to(workspace)) for path in paths)

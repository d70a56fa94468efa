"""The lines of `copilot doctor`, whose checks run on two threads."""

from .i18n import _


def finding(part: str, text: str, *, ok: bool) -> str:
    return (_("ok %s: %s") if ok else _("FIX %s: %s")) % (part, text)


def verdict(failures: int) -> str:
    return _("Done: %d to fix.") % failures if failures else _("Done: all is well.")

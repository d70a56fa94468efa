"""Words that show a line to be a sentence, where a name or a password could have stood. Pure."""

import re

_GRAMMAR = """
    a about after again all also an and another any anything are as at back be because been before
    both but by can can't cannot cant could did didn't do does doesn't doesnt don't dont each every
    everything for from had has have he her here him his how i i'm if in into is isn't it it's its
    just me might more my myself no not now of off on once one only or our out over please she
    should so some someone something still than thanks that the their them then there these they
    this those through to too under up us via vs was we were what when where whether which who why
    will with without won't wont would yet you your yourself
"""
# What people say of a login, a password or a register. Favourite passwords are left out.
_TOPICS = """
    access account address advice algorithm allocation allowed api app attempt audit authority
    automatically bad banner basic best bit blank box break broke broken browser bug button bypass
    cache callback card cause change check class client code column command common complexity
    config configuration content cookie crash credential crisis custom data database default delay
    denied design detail device diagram dialog difference disable disk doc documentation domain
    driver duplicate element email empty encryption endpoint entry error event example expire expiry
    explain explanation fail failure field file fix flow form format freeze function generator guide
    handler hang hardware hash header help hint history idea image incorrect info information input
    invalid issue keep language layout leak length library limit line link list lock log loop lost
    management manager mapping matrix mean message method middleware missing mode model module name
    need new number object operator option page pattern permission plugin policy politic port
    practice pressure problem procedure process prompt property protection protocol provider proxy
    question recovery redirect refused request require requirement reset return risk rotation route
    rule scheme screen script security seem server service session setting setup shell show site
    size slow spam specie statistic status step storage story strength stuck support syntax system
    table theft theme theory throw time timeout tip token tool town trouble tutorial type unused url
    usage use value variable verification version way website window work writer wrong
"""
GRAMMAR = frozenset(_GRAMMAR.split())
_ORDINARY = GRAMMAR | frozenset(_TOPICS.split())
_ENDING = re.compile(r"(?:e?s|ed|ing)$")


def is_ordinary(word: str) -> bool:
    """Whether this lower-case word is too common to be someone's name."""
    stem = _ENDING.sub("", word)
    return word in _ORDINARY or (len(stem) > 2 and not _ORDINARY.isdisjoint((stem, f"{stem}e")))

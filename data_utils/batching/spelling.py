"""Corpora spell quotes, dashes and brackets in several ways, and a model knows only its own."""

from collections.abc import Container, Iterable

_OPENING, _CLOSING = ("“", "``", '"'), ("”", "''", '"')
_FAMILIES = (
    _OPENING,
    _CLOSING,
    ("‘", "`", "'"),
    ("–", "—", "--"),
    ("…", "..."),
    *zip("()[]{}", ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), strict=True),
)
_FAMILY = {form: family for family in _FAMILIES for form in family if form != "'"}


def respell(forms: Iterable[str], known: Container[str]) -> list[str]:
    """Each form, or where `known` lacks it in lower case, another spelling that it has."""
    respelt, in_quotes = [], False
    for form in forms:
        in_quotes ^= form == '"'
        if form.lower() not in known:
            apostrophes = (form.replace("'", "’"), form.replace("’", "'"))
            others = _OPENING if form == '"' and in_quotes else _FAMILY.get(form, apostrophes)
            form = next((other for other in others if other.lower() in known), form)
        respelt.append(form)
    return respelt

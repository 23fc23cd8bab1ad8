"""Cutting text into atoms: pieces that rules can find safely, such as a run of letters, a number or
a URL. A network then decides which neighbouring atoms form one word."""

import re
import unicodedata
from functools import cache

from sdp_gnn.data_utils.codecs.words import APOSTROPHES, SUPERSCRIPT_DIGITS, CharSpan

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_MARK, _JOINER = "\u0300", "\u200d"
_STAND_INS = {
    **dict.fromkeys(APOSTROPHES, "'"),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\ufeff\u200b", " "),
    **dict.fromkeys(SUPERSCRIPT_DIGITS, "²"),
    **dict.fromkeys("\xad\u200c\u2060🏻🏼🏽🏾🏿", _MARK),
}
_URL_PART = r"""(?:[^\s<>"()\[\]{}“”«»—…中]|\([^\s()]{0,99}\)|\[\w{0,30}\](?==))"""
_URL_END = r"(?<![.,;:!?'*。，])"
_HOST = r"(?:[\w-]{1,63}+\.){1,8}"
_SUFFIXES = (
    r"com|org|net|edu|gov|io|co\.uk|pdf|docx?|xlsx?|txt|csv|html?|jpe?g|png|gif|zip|exe|py|js"
)
_ATOM = re.compile(
    rf"""
      [a-zA-Z]++(?=[ ,\n])                                  # the common case, first for speed
    | (?<![a-zA-Z\d])(?=[a-zA-Z\d])(?:
        (?:[a-zA-Z]{{2,9}}+://|www\.|mailto:){_URL_PART}+{_URL_END}
      | [a-zA-Z\d_.+%-]{{1,64}}+@{_HOST}[a-zA-Z]{{2,24}}+
      | {_HOST}[a-z]{{2,6}}+(?<!\.[a-z]\.[a-z]{{2}})(?::\d+)?(?:/|\?(?=\w+=)){_URL_PART}*{_URL_END}
      | {_HOST}(?:{_SUFFIXES})\b(?!\.[a-z]) )
    | (?<!\S)[:;]-?[()DP](?![\w(])                          # :-)
    | \d++(?:[.,]\d++)*+
    | (?<![^\s(\[$£€=+~-])\.\d++ | (?<![^\s(])\.(?:[A-Z]{{2,}}+|[a-z]++)\b    # .5, .NET
    | [a-zA-Zé][a-zA-Zé{_MARK}{_JOINER}]*+
    | ''(?!') | ([-.=*_~\#²])\1++
    | \S(?:{_MARK}|{_JOINER}\S?)*+
    """,
    re.VERBOSE,
)
_UNUSUAL = re.compile(r"[^\n -_a-~]+")  # the other characters are their own outlines


def outline(text: str) -> str:
    """A text of the same length, in which each class of non-ASCII character is replaced by one
    stand-in, such as é for letters and 中 for scripts without spaces.

    `re` has no classes for scripts or combining marks, so patterns match the stand-ins instead.
    """
    return _UNUSUAL.sub(lambda run: "".join(map(_stand_in, run[0])), text.replace("\r\n", " \n"))


def atom_spans(outlined: str) -> list[CharSpan]:
    """The spans of addresses, numbers, runs of letters and single marks. In a script without
    spaces, each character is an atom."""
    return [found.span() for found in _ATOM.finditer(outlined)]


@cache
def _stand_in(character: str) -> str:
    if character in _STAND_INS:
        return _STAND_INS[character]
    if character.isspace():
        return " "
    category = unicodedata.category(character)
    if category[0] == "L":
        return "中" if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else "é"
    return _MARK if category[0] == "M" else "0" if category == "Nd" else character

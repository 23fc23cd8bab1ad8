"""Turning a list's items into whole sentences. Each loses its number and gains the list's lead-in,
such as "You shall not"."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby, pairwise, zip_longest
from string import ascii_lowercase
from typing import Any, NamedTuple, cast

from sdp_gnn.data_utils.codecs.words import CharSpan
from sdp_gnn.data_utils.formalisms import shown_representation
from sdp_gnn.data_utils.sentence import Extras, Sentence, Token
from sdp_gnn.data_utils.statuses import STATUS

_REACH = 20_000  # the most characters between a lead-in and an item of its list
_ROMAN = [tens + x for tens in ("", "x") for x in re.split(" ", "i ii iii iv v vi vii viii ix x")]
_SERIES = (ascii_lowercase, _ROMAN, [str(n) for n in range(1, 200)])
# The pairs of numbers that may follow each other. Up to two items between may have been deleted.
_NEXT = {(x, y) for series in _SERIES for n, x in enumerate(series) for y in series[n + 1 : n + 4]}
_COUNTER = r"(?:[a-z]|[ivx]{2,5}|\d{1,3})"
_BULLETS = "-*•◦▪‣●○■·➢\uf0a7\uf0b7"  # the last two come from Microsoft Word
_NUMBER = re.compile(
    rf"""(?<![^\s:;])(?:
        \(?(?i:{_COUNTER})\) | {_COUNTER}\. | [{_BULLETS}–] | \d{{1,3}}(?:\.\d{{1,3}}){{2,}}\.?
      | \d{{1,3}}\.\d{{1,2}}(?:\.|(?=\s*+$|\s++(?:[(“"]|[AI]\s|(?![MB]illion|Percent)[A-Z][a-z])))
      | \d{{1,3}}\.\d{{1,2}}(?=\s.{{0,2000}};(?:\ and|\ or)?$)
    )(?!\S)""",
    re.VERBOSE | re.DOTALL,
)
_CAPITAL = re.compile(r"(?:[A-Z]|[IVX]{2,5})\.(?!\S)")  # an item's number, or a name's initial
_BEFORE_ITEM = re.compile(r"[:;—]\s*+(?:and|or)?\s*+$|(?:[.,]|\band|\bor)[^\S\n]*+\n\s*+$")
_IN_SERIES = re.compile(r"\s++(?!and\b|or\b)\w[^()]*(?:[,;]|\band|\bor)\s++")
_LINE_END = re.compile(r"\w[^\S\n]*+\n\s*+$")
_NEAR = 300  # the characters before a number that show whether it starts an item

# A lead-in that matches one of these patterns is unfinished. They are applied in lower case.
_MODAL = "shall|must|may|will|should|can|cannot|could|might|would"
_NEEDS_VERB = re.compile(
    rf"\b(?:not|n’t|never|to|(?:{_MODAL})(?: not| never| also)?"
    r"(?: (?:,|without|at|during|in|on|under|within|before|after|unless|except) .*)?)$"
)
_NEEDS_CLAUSE = re.compile(r"\b(?:if|unless|when|where|until|that|whether)$")
_NEEDS_PHRASE = re.compile(
    r"\b(?:for|from|of|by|with|in|on|is|are|was|were|has|have|including|means|"
    rf"(?:include|provide|cover|require|contain|need|prohibit|forbid)s?|(?:{_MODAL})(?: not)? \w+)$"
)
_OBLIGES = re.compile(rf"\b(?:{_MODAL}|not|agrees?|undertakes?)\b(?!.*\bfollow)")
_PLACEHOLDER = re.compile(r" (?:do )?(?:(?:any|all|each|either|one) of )?the following(?: \w+)?$")
# A lead-in that rules on its items: "the following are banned", "prohibited acts" or "not allowed".
# So may any that points to them and has a modal or a negation, and the model then says how.
_RULING = r"(?:prohibited|forbidden|banned|barred|disallowed|illegal|unlawful|allowed|permitted)"
_RULES_ON_ITEMS = re.compile(
    rf"\b(?:following|these)\b.{{0,80}} (?:is|are|be)\b.{{0,40}} {_RULING}\b(?!.* (?:to|from)$)"
    rf"|^(?:\w+ )?{_RULING}(?: \w+)?$"
    rf"|^(?=.*\b(?:following|these)\b).*\b(?:{_MODAL}|not|n’t|never|no)\b"
)
_OWN_SUBJECT = re.compile("The|This|These|A|An|We|You|I|It|He|She|They|There|If")
_OWN_VERB = re.compile(f"{_MODAL}|is|are|has|have|agrees?")


class _Item(NamedTuple):
    """A sentence or a part of one, with the number before its words."""

    number: str
    sentence: Sentence
    source: Sentence  # the sentence that it was cut from
    is_cut: bool = False  # whether the next item's number ends it


@dataclass
class _LeadIn:
    whole: Sentence  # its words, after those of its own lead-in if the list is nested
    item: _Item
    last: str | None = None  # the number of its latest item


def whole_items(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Read `You shall not: (a) sing; (b) smoke` as two sentences that begin `You shall not`.

    Spans still index the document. In an item's `text`, spaces replace the characters between the
    lead-in and the item. A parsed sentence that changes loses its layers, and must be parsed again.
    So one that has statuses, or a graph other than DM, changes only if it is joined to a lead-in.
    """
    for _, group in groupby(_with_lead_ins(_items(sentences)), lambda pair: id(pair[0].source)):
        items, wholes = zip(*group, strict=True)
        source, is_unjoined = items[0].source, wholes == tuple(item.sentence for item in items)
        is_own = STATUS in source.layers or shown_representation(source) not in (None, "dm")
        yield from [source] if source.edges and is_own and is_unjoined else wholes


def _with_lead_ins(items: Iterable[_Item]) -> Iterator[tuple[_Item, Sentence]]:
    leads: list[_LeadIn] = []
    previous = Sentence(())
    for item in items:
        own = next((lead for lead in reversed(leads) if _belongs(item, lead, previous)), None)
        while leads and leads[-1] is not own and (own or not _is_aside(item, leads[-1], previous)):
            if (ended := leads.pop()).last is None:
                yield ended.item, ended.whole
        whole = previous = item.sentence
        if own:
            whole, own.last = _joined(own.whole, item.sentence), item.number
        if _may_lead(item):
            leads.append(_LeadIn(whole, item))
        else:
            yield item, whole
    yield from ((lead.item, lead.whole) for lead in leads if lead.last is None)


def _items(sentences: Iterable[Sentence]) -> Iterator[_Item]:
    """Cut the sentences at their items' numbers. A number with no words after it in its sentence
    goes with the next sentence."""
    carried, capital, text, unused = "", "", "", None
    for sentence in sentences:
        if not _is_text(sentence):
            yield _Item("", sentence, sentence)
            continue
        follows_colon, text, unused = text.endswith(":"), sentence.text or "", sentence
        numbers, parts = list(_numbers(_words_only(sentence))), count(1)
        places = [_span(token)[0] - sentence.offset for token in sentence.tokens]
        if (found := _CAPITAL.match(text)) and (
            _is_next(capital, found[0]) or (follows_colon and found[0] in ("A.", "I."))
        ):
            numbers, capital = [found, *numbers], found[0]
        starts = [(0, carried), *((found.end(), found[0]) for found in numbers)]
        ends = [*(found.start() for found in numbers), len(text)]
        for (start, carried), end in zip(starts, ends, strict=True):
            tokens = sentence.tokens[bisect_left(places, start) : bisect_left(places, end)]
            if all(token.form in ("and", "or") for token in tokens):
                continue
            part = _part(sentence, tokens, next(parts), end) if numbers else sentence
            yield _Item(carried, part, sentence, end < len(text))
            carried, unused = "", None
    if unused:
        yield _Item("", unused, unused)


def _part(sentence: Sentence, tokens: tuple[Token, ...], number: int, end: int) -> Sentence:
    """The part of a cut sentence that has these tokens, and ends at `end` in its text."""
    start = _span(tokens[0])[0] if number > 1 else sentence.offset
    name = f"{sentence.id}.{number}" if number > 1 else sentence.id
    text = _text(sentence, start, sentence.offset + end).rstrip()
    return _bare(sentence, tokens, id=name, text=text, offset=start)


def _words_only(sentence: Sentence) -> str:
    """The text, with spaces for what lies between its words, such as the marks of quoting."""
    text, offset = sentence.text or "", sentence.offset
    for left, right in pairwise(map(_span, sentence.tokens) if "\n" in text else ()):
        if (gap := text[left[1] - offset : right[0] - offset]).strip():
            text = text[: left[1] - offset] + re.sub(r"\S", " ", gap) + text[right[0] - offset :]
    return text


def _bare(sentence: Sentence, tokens: Iterable[Token], **changes: Any) -> Sentence:
    """A copy of the sentence with these words and no annotation."""
    words = tuple(Token(token.form, span=token.span) for token in tokens)
    return replace(
        sentence, tokens=words, edges=(), layers={}, extras=Extras(), format="text", **changes
    )


def _is_text(sentence: Sentence) -> bool:
    """Whether the sentence came from running text. A saved parse of text counts too, since our JSON
    Lines keeps its format, and CoNLL-U and MRP keep its spans."""
    is_placed = sentence.text and all(token.span for token in sentence.tokens)
    return sentence.format in ("text", "lines", "conllu", "mrp") and bool(is_placed)


def _numbers(text: str) -> Iterator[re.Match[str]]:
    """The numbers that start an item, as opposed to those in "see clauses (a) and (b)"."""
    candidates, last = list(_NUMBER.finditer(text)), None
    for found, following in zip_longest(candidates, candidates[1:]):
        before = text[max(last.end() if last else 0, found.start() - _NEAR) : found.start()]
        is_bracketed, starts_line = found[0][-1] == ")", "\n" in before[len(before.rstrip()) :]
        is_sure = not before.strip() or (starts_line and found[0] in _BULLETS)
        if is_bracketed or starts_line or found[0].count(".") > 1:
            is_sure = is_sure or _BEFORE_ITEM.search(before) is not None
        is_first = is_bracketed and _counter(found[0]) in ("a", "i", "1")
        opens_series = is_first and (starts_line or _in_series(found, following))
        if is_sure or opens_series or _in_series(last, found):
            yield (last := found)


def _in_series(first: re.Match[str] | None, second: re.Match[str] | None) -> bool:
    if not (first and second and first[0][-1] == ")" and _is_next(first[0], second[0])):
        return False
    between = first.string[first.end() : second.start()]
    return bool(_IN_SERIES.fullmatch(between) or _LINE_END.search(between))


def _counter(number: str) -> str:
    return number.strip("().").rpartition(".")[2].lower()


def _is_next(number: str, following: str) -> bool:
    """Whether `following` can number the next item, as (i) can after (h), 3.2 after 3.1, and a
    bullet after the same bullet."""
    if not _counter(number).isalnum():
        return number == following
    shapes = {re.sub(r"\w+", "", each) for each in (number, following)}
    return len(shapes) == 1 and (_counter(number), _counter(following)) in _NEXT


def _may_lead(item: _Item) -> bool:
    sentence = item.sentence
    if not _is_text(sentence):
        return False
    last = sentence.tokens[-1].form.lower()
    is_open = item.is_cut and last.isalpha() and last not in ("and", "or") and not item.number
    return is_open or last in (":", "–", "—") or _NEEDS_VERB.fullmatch(last) is not None


def _belongs(item: _Item, lead: _LeadIn, previous: Sentence) -> bool:
    own, stem = item.sentence, _stem(lead.whole, item.sentence)
    if not stem or not 0 <= _distance(lead.whole, own) <= _REACH:
        return False
    first, needs_verb = own.tokens[0].form, _NEEDS_VERB.search(stem)
    is_ruling = _RULES_ON_ITEMS.search(stem) is not None
    is_clause = any(map(_OWN_VERB.fullmatch, own.forms[1:5]))
    if _OWN_SUBJECT.fullmatch(first) and (needs_verb or (is_ruling and is_clause)):
        return False
    if not item.number:
        adjoins = previous.tokens[-1].form.isalpha() and _distance(previous, own) == 1
        is_next = lead.last is None or adjoins
        is_item = first.islower() or ((is_ruling or re.search(_MODAL, stem)) and is_next)
        has_colon = lead.whole.tokens[-1].form == ":"
        return bool((needs_verb or is_ruling) and has_colon and not lead.last and is_item)
    if lead.last is not None:
        return _is_next(lead.last, item.number)
    if _counter(item.number).isalnum() and _is_next(lead.item.number, item.number):
        return False
    if needs_verb or is_ruling or _NEEDS_CLAUSE.search(stem) or _OWN_VERB.fullmatch(first):
        return True
    if _NEEDS_PHRASE.search(stem):
        return _is_phrase(own) or bool(re.search(_RULING, stem) and not is_clause)
    return first.islower() and bool(_OBLIGES.search(stem) or lead.whole.tokens[-1].form.isalpha())


def _is_aside(item: _Item, lead: _LeadIn, previous: Sentence) -> bool:
    """Whether the list may continue after this sentence, which then continues the latest item or
    belongs to a nested list."""
    if not lead.last or not 0 <= _distance(lead.whole, item.sentence) <= _REACH:
        return False
    if item.number:
        is_section = item.number[0].isdecimal() and "." in item.number
        is_nested = _kind(item.number) not in (_kind(lead.last), _kind(lead.item.number))
        return is_nested and not is_section
    runs_on = previous.tokens[-1].form == "." and _distance(previous, item.sentence) == 1
    return runs_on or lead.last.endswith(")")


def _kind(number: str) -> str:
    """The style of a number: (a) for any letter, (i) for any Roman numeral and (1) for digits."""
    return re.sub(r"\d+", "1", re.sub("[a-hj-z]", "a", re.sub("[ivx]+", "i", number)))


def _is_phrase(item: Sentence) -> bool:
    first = item.tokens[0].form
    return first.islower() or first.endswith("ing") or item.tokens[-1].form != "."


def _stem(lead: Sentence, item: Sentence) -> str:
    """The words of a lead-in that the item continues. A final colon is removed, and so is a
    placeholder such as "any of the following" if the item can take its place."""
    words = " ".join(form.lower().replace(" ", "") for form in lead.forms).rstrip(" :–—-")
    shorter = _PLACEHOLDER.sub("", words)
    fits = _NEEDS_VERB.search(shorter) or (_NEEDS_PHRASE.search(shorter) and _is_phrase(item))
    return shorter if fits else words


def _joined(lead: Sentence, item: Sentence) -> Sentence:
    stem = _stem(lead, item)
    words, own = lead.tokens[: len(stem.split())], list(item.tokens)
    while len(own) > 1 and own[-1].form in ("and", "or", ",", ";"):
        own.pop()
    has_open_aside = re.search(rf"\b(?:{_MODAL}|not|to) , [^,]+$", stem)
    if has_open_aside and lead.tokens[-1].form == ":":  # "shall not, without consent:"
        words = (*words, lead.tokens[-1]._replace(form=","))
    elif _RULES_ON_ITEMS.search(stem) and not stem.endswith(("allowed", "permitted")):
        words = lead.tokens  # the parser needs the colon, unless a bare verb can follow directly
    passed = _span(own[0])[0] - _span(words[-1])[1]
    text = _text(lead, lead.offset, _span(words[-1])[1]) + " " * passed
    text += _text(item, _span(own[0])[0], _span(own[-1])[1])
    return _bare(item, (*words, *own), text=text, offset=lead.offset)


def _distance(first: Sentence, second: Sentence) -> int:
    """The number of characters between two sentences, or -1 if they belong to different texts. A
    sentence's id starts with the number of its record, which tells records apart."""
    texts = {(each.path, (each.id or "").rpartition("-")[0]) for each in (first, second)}
    if len(texts) > 1 or not _is_text(second):
        return -1
    return _span(second.tokens[0])[0] - _span(first.tokens[-1])[1]


def _text(sentence: Sentence, start: int, end: int) -> str:
    return (sentence.text or "")[start - sentence.offset : end - sentence.offset]


def _span(token: Token) -> CharSpan:
    return cast(CharSpan, token.span)

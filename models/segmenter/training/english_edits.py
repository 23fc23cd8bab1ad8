"""Random edits that add hard cases, such as abbreviations, to English training sentences. The edits
choose their places by the sentences' Penn tags."""

import re
from random import Random

from sdp_gnn.models.segmenter.training.gold import Line, Written

# In a pattern, a space separates tokens and ^ separates tokens that touch. <name> stands for a
# random word from that list.
_LISTS = {
    "before": "Fig figs Figs fig Eq Eqs eq Eqn Sec Sect Ch Chap ch Vol vol pp p No Nos no Art Tab "
    "Ref Refs Thm Def Ex Sched App para approx ca c est Jan Feb Mar Apr Aug Sep Sept Oct Nov Dec "
    "Rm Apt Ste ext Ext tel Tel Rte Hwy op Op ver v min max Pt pt sec Rs Prop Alg Lem Cor",
    "unit": "ft in lb lbs oz yd yds mi sq pt qt gal tsp tbsp hr hrs min mins sec mo yr yrs "
    "a.m p.m A.M P.M B.C A.D m.p.h deg doz pp vols",
    "title": "Mr Mrs Ms Dr Prof Rev Fr Sr St Mt Ft Gen Col Maj Capt Lt Sgt Cpl Pvt Adm Cmdr Gov "
    "Sen Rep Pres Hon Supt Det Insp Messrs Mme Mlle Atty Amb Asst Assoc Dept Univ",
    "after": "Jr Sr Esq Inc Ltd Co Corp Bros Ave Blvd Rd St Dept Univ Assn Ph.D M.D M.A B.Sc",
    "link": "e.g i.e cf viz vs esp incl excl approx resp a.k.a eg ie w.r.t",
    "letter": " ".join("ABCDEFGHIJKLMNOPRSTVWXYZ"),
    "labelled": "plan Plan vitamin option type grade Appendix Group point Part Exhibit model",
    "helper": "did do am was have had can could will would should than as and",
    "dotted": "Net NET com org exe gitignore bashrc PDF Mac",
    "name": "C++ C# F# Node.js ASP.NET Yahoo! AT&T R&D COVID-19 MP3 B2B 3M H2O A4 x86 I/O O’Neil "
    "km² Wi-Fi rock’n’roll U.N. E.U. U.S. U.K. L.A. snake_case_name v2.0 _ ___ _____ 3D",
    "cry": "wow oh alas yes no look surprise really why what who oops ouch bang sic hooray right",
    "said": "said asked asked cried shouted replied whispered yelled called exclaimed demanded "
    "wondered answered added inquired muttered screamed snapped says asks laughed gasped",
    "who": "he she they I I we",
    "person": "teacher boy girl man woman driver doctor captain child officer nurse",
    "dash": "-- – — -",
}
_CHOICES = {name: words.split() for name, words in _LISTS.items()}
_NUMBERS = (
    *("<before>. <n>",) * 5,
    *("<n> <unit>.", "<n> <unit>. <n> <unit>.") * 2,
    *("<before>. <n>.<n>", "<before>. (^<n>^)", "(^<before>. <n>^)", "<before>. <n>^-^<n>"),
    *(".<n>", "-<n>", "£^<n>", "€^<n>", "$^.<n>", "<n>:30", "<n>th", "<year>s", "<n>^%", "’90s"),
)
_NAMES = (
    *("<title>. <word>", "<letter>. <word>") * 2,
    *("<letter>. <letter>. <word>", "<letter>.<letter>. <word>", "<word> <letter>. <other>"),
    *("<word> <after>.", "<word> et al.", "<word> et al. (^<year>^)", "<word> v. <other>"),
    *("<name>", "<name>", "<name>", ".<dotted>", "@<word>", "#<word>", "<word>@example.org"),
    *("https://example.net/<word>", "<word>.pdf", "“^<word>^!^”", "“^<word> <other>^?^”"),
)
_ASIDES = (
    *("<dash> <cry>^! <dash>", "<dash> <cry>^? <dash>", "(^<cry>^!^)", "(^<cry>^?^)", "(^!^)"),
    *("^—^<cry>^!^—^", "(^<link>. <word>^)", "^, <link>. <word>^,", "^, etc.", "^, etc.^,"),
    *(". . .", "^...", "^…"),
)
_ENDS = (
    *("^, etc^.", "^, etc^.", "^, <helper> I^.", "<helper> I^.", "^, so <helper> I^."),
    *("<labelled> <letter>^.", "at <n> <unit>^.", "by <word> <after>^.", "in the U.S^."),
    *("in <year>^.", "at <n>^.", "^!^!^!", "^!^!", "^?^!", "^?^?", "^!", "^...", "^. :)"),
)
_SPEAKERS = ("<who> <said>", "the <person> <said>", "<said> <word>", *("<word> <said>",) * 3)


def edit(line: Line, names: list[str], random: Random) -> Line:
    """The sentence with one edit, or as it is if the edit drawn does not suit it."""

    def fill(*patterns: str) -> str:
        drawn = {"word": random.choice(names), "other": random.choice(names)}
        drawn["year"] = str(random.randint(1700, 2030))

        def choose(found: re.Match[str]) -> str:
            if found[1] == "n":
                return str(random.randint(1, random.choice((9, 9, 99, 999))))
            return drawn.get(found[1]) or random.choice(_CHOICES[found[1]])

        return re.sub(r"<(\w+)>", choose, random.choice(patterns))

    last, draw = len(line) - 1, random.random()
    if last < 2 or line[last].text not in ".?!" or not line[last - 1].text.isalnum():
        return line
    if draw < 0.5:
        tags, patterns = (("CD", "NNS"), _NUMBERS) if draw < 0.25 else (("NNP", "NN"), _NAMES)
        places = [i for i in range(last - 1) if line[i].tag in tags and line[i].space]
        place = random.choice(places) if places else None
        return line if place is None else _splice(line, place, place + 1, fill(*patterns))
    if draw < 0.62:
        gaps = (i for i in range(1, last) if line[i - 1].text.isalpha() and line[i - 1].space)
        place = random.choice([i for i in gaps if line[i].text.islower()] or [0])
        return _splice(line, place, place, fill(*_ASIDES)) if place else line
    if draw < 0.76:
        return _splice(line, last, last + 1, fill(*_ENDS))
    if draw < 0.86:
        if line[0].tag in ("DT", "CD", "JJ", "PRP", "NNP"):
            return _splice(line, 0, 1, fill("<n>", "<n>", "<year>", "<n>^%", "<n>,000"))
        return line
    end = random.choice((last, random.randint(1, min(last, 6))))
    if not line[end - 1].text.isalnum() or any(token.text in '“”"' for token in line):
        return line
    if draw < 0.94:
        closing = fill("^?^” ", "^!^” ", "^?^” ", "^,^” ") + fill(*_SPEAKERS) + "^."
        return _splice(_splice(line, end, last + 1, closing), 0, 0, "“^")
    opening, closing = random.choice(("“”", "“”", "()"))
    line = _splice(line, last, last + 1, f"^{random.choice('..?!')}^{closing}")
    return _splice(line, 0, 0, f"{opening}^")


def _splice(line: Line, start: int, end: int, pattern: str) -> Line:
    """The line with the pattern's tokens in the place of those from `start` to `end`."""
    before = line[:start]
    if before:
        space = "" if pattern[0] == "^" else " " if end in (start, len(line)) else before[-1].space
        before[-1] = before[-1]._replace(space=space)
    parts = re.findall(r"(\. \. \.|[^ ^]+)(\^?)", pattern)
    return [*before, *(Written(text, "" if tie else " ") for text, tie in parts), *line[end:]]

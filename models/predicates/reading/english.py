"""The English words that a graph's labels do not tell apart."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(word.replace("+", " ") for word in text.split())


BE = word_set("be am is are was were been being 'm 's 're ai")
AUXILIARIES = BE | word_set("have has had having 've 'd do does did will 'll wo shall sha get got")
FUTURE = word_set("will 'll wo shall sha")
MODALS = FUTURE | word_set("can ca cannot could may might must should would 'd ought")
FULL_FORMS = {"ca": "can", "cannot": "can", "wo": "will", "'ll": "will", "sha": "shall"}
FULL_FORMS |= {"'d": "would", "has": "have", "had": "have", "does": "do", "did": "do"}
NOT = word_set("not n't nt")
NEVER = word_set("never no+longer neither nor")
PARTICLES = word_set("up down out off away back over around along aside apart forth together ahead")
# Words that DM leaves out of the graph, although they belong to the noun phrase that follows.
OPENERS = word_set("whose nearly almost only just roughly approximately some all even")

# Labels of coordinations whose second member is denied, and of those that make one whole.
DENYING = frozenset(
    f"_{words}_c"
    for words in ("not", "and+not", "but+not", "though+not", "rather+than", "instead+of")
)
UNSPLIT = DENYING | {"_except_c", "_minus_c", "_versus_c", "_after_c"}

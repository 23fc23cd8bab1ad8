"""The demo grammar's words."""

from typing import NamedTuple


class Verb(NamedTuple):
    base: str
    past: str
    objects: tuple[str, ...] = ()


NAMES = ("Amara", "Boris", "Chen", "Dalia", "Emil", "Farah")
PRONOUNS = ("we", "they", "she", "he")
POSSESSIVES = ("our", "their", "her", "his")
NUMBERS = ("two", "three", "seven")

PEOPLE = ("baker", "editor", "farmer", "nurse", "pilot", "student", "teacher", "engineer")
TEXTS = ("report", "letter", "poem", "contract")
MACHINES = ("boat", "engine", "clock", "bicycle")
PLACES = ("garden", "harbour", "library", "station", "market")

ADJECTIVES = {
    PEOPLE: ("young", "tired", "careful", "new"),
    TEXTS: ("short", "strange", "new", "long"),
    MACHINES: ("old", "heavy", "new", "small"),
    PLACES: ("quiet", "old", "busy", "small"),
}
COMPOUNDS = {
    PEOPLE: ("village", "city"),
    TEXTS: ("holiday", "business"),
    MACHINES: ("steel", "toy"),
    PLACES: ("village", "city"),
}

# Each past form is also the verb's past participle.
TRANSITIVE = (
    Verb("hire", "hired", PEOPLE),
    Verb("train", "trained", PEOPLE),
    Verb("thank", "thanked", PEOPLE),
    Verb("meet", "met", PEOPLE),
    Verb("sign", "signed", TEXTS),
    Verb("print", "printed", TEXTS),
    Verb("translate", "translated", TEXTS),
    Verb("repair", "repaired", MACHINES),
    Verb("sell", "sold", MACHINES),
    Verb("buy", "bought", MACHINES),
    Verb("paint", "painted", MACHINES),
)
INTRANSITIVE = (
    Verb("wait", "waited"),
    Verb("laugh", "laughed"),
    Verb("work", "worked"),
    Verb("sleep", "slept"),
)
DITRANSITIVE = (Verb("send", "sent", TEXTS), Verb("lend", "lent", MACHINES))
SUBJECT_CONTROL = (Verb("want", "wanted"), Verb("try", "tried"), Verb("hope", "hoped"))
OBJECT_CONTROL = (Verb("ask", "asked"), Verb("persuade", "persuaded"))
REPORTING = (Verb("say", "said"), Verb("think", "thought"))

ADVERBS = ("quietly", "happily", "finally")
MODALS = ("can", "should", "must")
PREPOSITIONS = ("in", "near", "behind")

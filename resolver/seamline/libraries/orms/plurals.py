"""How Sequelize and Mongoose turn a model's name into a table's. The first rule that fits applies.

The irregular and uncountable words are those that `inflection` 1.13, which Sequelize uses, and Mongoose 9 treat so.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

_SEQUELIZE_UNCOUNTABLE = """
    accommodation adulthood advertising advice aggression aid air aircraft alcohol anger applause arithmetic
    assistance athletics bacon baggage beef biology blood botany bread butter carbon cardboard cash chalk chaos chess
    crossroads countryside dancing deer dignity dirt dust economics education electricity engineering enjoyment envy
    equipment ethics evidence evolution fame fiction flour flu food fuel fun furniture gallows garbage garlic genetics
    gold golf gossip gratitude grief guilt gymnastics happiness hardware harm hate hatred health heat help homework
    honesty honey hospitality housework humour hunger hydrogen ice importance inflation information innocence iron
    irony jam jewelry judo karate knowledge lack laughter lava leather leisure lightning linguine linguini linguistics
    literature litter livestock logic loneliness luck luggage macaroni machinery magic management mankind marble
    mathematics mayonnaise measles methane milk minus money mud music mumps nature news nitrogen nonsense nurture
    nutrition obedience obesity oxygen pasta patience physics poetry pollution poverty pride psychology publicity
    punctuation quartz racism relaxation reliability research respect revenge rice rubbish rum safety scenery seafood
    seaside series shame sheep shopping sleep smoke smoking snow soap software soil spaghetti species steam stuff
    stupidity sunshine symmetry tennis thirst thunder timber traffic transportation trust underwear unemployment unity
    validity veal vegetation vegetarianism vengeance violence vitality warmth wealth weather welfare wheat wildlife
    wisdom yoga zinc zoology"""
_SEQUELIZE = (
    (r"(^(?:wo)?men|people|children|[ti]a|mice|lice|^oxen|^feet|^teeth|^geese|^genera)$", r"\1"),
    (r"^(m|wom)an$", r"\1en"),
    (r"(pe)rson$", r"\1ople"),
    (r"(child)$", r"\1ren"),
    (r"^(ox)$", r"\1en"),
    (r"(ax|test)is$", r"\1es"),
    (r"((?:octop|vir|stat|camp|b)us|alias|canvas|^summons|^bonus|^whereas|(?:buffal|tomat|potat)o)$", r"\1es"),
    (r"([ti])um$", r"\1a"),
    (r"sis$", "ses"),
    (r"(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"(?:(matr)ix|(vert|ind)ex)$", r"\1\2ices"),
    (r"(x|ch|ss|sh)$", r"\1es"),
    (r"([ml])ouse$", r"\1ice"),
    (r"^foot$", "feet"),
    (r"^tooth$", "teeth"),
    (r"^goose$", "geese"),
    (r"(quiz)$", r"\1zes"),
    (r"^(criteri)on$", r"\1a"),
    (r"^genus$", "genera"),
    (r"s?$", "s"),
)
_MONGOOSE_UNCOUNTABLE = """
    advice cooperation deer digestion energy equipment excretion expertise fish health information
    justice labour machinery media money moose news paper pollution rain rice series sewage sheep species status"""
_MONGOOSE = (
    (r"(?<!hu)man$", "men"),
    (r"person$", "people"),
    (r"child$", "children"),
    (r"^ox$", "oxen"),
    (r"(ax|test|s)is$", r"\1es"),
    (r"(octop|cact|foc|fung|nucle)us$", r"\1i"),
    (r"(alias|status|virus|bus|(?:buffal|tomat|potat)o|x|ch|ss|sh)$", r"\1es"),
    (r"([ti])um$", r"\1a"),
    (r"(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"([ml])ouse$", r"\1ice"),
    (r"quiz$", "quizzes"),
    (r"^goose$", "geese"),
    (r"(?<=[a-rt-z])$", "s"),
)


def sequelize_plural(name: str) -> str:
    return _plural(name, _SEQUELIZE_UNCOUNTABLE, _SEQUELIZE)


def mongoose_plural(name: str) -> str:
    return _plural(name.lower(), _MONGOOSE_UNCOUNTABLE, _MONGOOSE)


def _plural(name: str, uncountable: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in rules if name.lower() not in uncountable.split() else ():
        plural, count = re.subn(pattern, replacement, name, count=1, flags=re.IGNORECASE)
        if count:
            return plural
    return name

__all__ = ["GRAMS_PER_KILO", "to_kilos", "describe"]

GRAMS_PER_KILO = 1000
# Left out of __all__, so a star import does not bring it.
PRECISION = 2


def to_kilos(grams):
    return round(grams / GRAMS_PER_KILO, PRECISION)


def describe(grams):
    return f"{to_kilos(grams):.{PRECISION}f} kg (to_kilos)"

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, Optional, overload

PRECISION = 0

from .units import *


class Size(Enum):
    SMALL = 1
    LARGE = 2


class Address(NamedTuple):
    street: str
    town: str


@dataclass
class Parcel:
    label: str
    grams: int
    address: Address
    size: Size = Size.SMALL
    inner: Optional["Parcel"] = None
    notes: list[str] = field(default_factory=list)

    @property
    def kilos(self) -> float:
        return round(to_kilos(self.grams), PRECISION)

    @classmethod
    def letter(cls, address: Address) -> "Parcel":
        return cls(label="letter", grams=20, address=address)

    @staticmethod
    def size_for(grams: int) -> Size:
        return Size.LARGE if grams > 5 * GRAMS_PER_KILO else Size.SMALL

    def describe(self) -> str:
        # The bare name is the imported function, not this method.
        return f"{self.label}: {describe(self.grams)}"


@overload
def weigh(load: Parcel) -> int: ...
@overload
def weigh(load: list[Parcel]) -> int: ...
def weigh(load):
    if isinstance(load, Parcel):
        return load.grams + (weigh(load.inner) if load.inner else 0)
    return sum(map(weigh, load))

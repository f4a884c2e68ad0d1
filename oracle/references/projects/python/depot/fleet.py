from abc import ABC, abstractmethod
from typing import Protocol

from . import units
from .parcels import Parcel, weigh


class Tracked(Protocol):
    def locate(self) -> str: ...


class Lit:
    lamps = 2

    def flash(self):
        return "*" * self.lamps


class Vehicle(ABC):
    limit = 50 * units.GRAMS_PER_KILO

    def __init__(self, label: str):
        self.label = label
        self.cargo: list[Parcel] = []
        self._miles = 0

    @abstractmethod
    def speed(self) -> int: ...

    @property
    def miles(self):
        return self._miles

    @miles.setter
    def miles(self, value):
        self._miles = value

    def load(self, parcel: Parcel) -> bool:
        if weigh(self.cargo) + parcel.grams > self.limit:
            return False
        self.cargo.append(parcel)
        return True

    def hours(self, miles):
        return miles / self.speed()

    def locate(self) -> str:
        return self.label


class Engine:
    def start(self):
        return "running"


class Van(Lit, Vehicle):
    limit = 900 * units.GRAMS_PER_KILO

    def __init__(self, label: str):
        super().__init__(label)
        self.engine = Engine()

    def speed(self) -> int:
        return 50

    def load(self, parcel: Parcel) -> bool:
        self.flash()
        return super().load(parcel)

    def start(self):
        self.miles += 1
        return self.engine.start()


class Bicycle(Vehicle):
    def speed(self) -> int:
        return 12 - len(self.cargo)


def spare_van():
    return Van("spare")


def whereabouts(thing: Tracked) -> str:
    return thing.locate()

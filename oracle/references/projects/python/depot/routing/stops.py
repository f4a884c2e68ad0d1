from typing import Generic, TypeVar

from ..parcels import Address

Item = TypeVar("Item")
visits = 0


class Stop:
    def __init__(self, address: Address, label: str = ""):
        self.address = address
        self.label = label or address.street

    def describe(self) -> str:
        return f"{self.label}, {self.address.town}"


class Line(Generic[Item]):
    def __init__(self) -> None:
        self.waiting: list[Item] = []

    def join(self, item: Item) -> None:
        self.waiting.append(item)

    def first(self) -> Item:
        return self.waiting[0]


def counted(action):
    calls = 0

    def counting(*args):
        global visits
        nonlocal calls
        visits += 1
        calls += 1
        return action(*args)

    return counting


@counted
def visit(stop: Stop):
    return stop.describe()

from __future__ import annotations

from typing import TYPE_CHECKING

import depot.units
from depot import parcels as goods

from .stops import Line, Stop

if TYPE_CHECKING:
    from ..fleet import Vehicle


class RouteError(Exception):
    def __init__(self, stop: Stop):
        self.stop = stop


class Route:
    def __init__(self, vehicle: Vehicle):
        self.vehicle = vehicle
        self.stops: Line[Stop] = Line()

    def __enter__(self) -> Route:
        return self

    def __exit__(self, *problem):
        self.vehicle.cargo.clear()

    def add(self, parcel: goods.Parcel) -> Route:
        stop = Stop(parcel.address, label=parcel.label)
        if not self.vehicle.load(parcel):
            raise RouteError(stop)
        self.stops.join(stop)
        return self

    def describe(self) -> str:
        kilos = depot.units.to_kilos(goods.weigh(self.vehicle.cargo))
        return ", ".join([self.stops.first().describe(), str(kilos)])


class Planner:
    class Options:
        strict = False

    def __init__(self):
        self.routes: dict[str, Route] = {}

    def route_for(self, vehicle: Vehicle) -> Route:
        return self.routes.setdefault(vehicle.label, Route(vehicle))

    async def latest(self, label: str) -> Route | None:
        return self.routes.get(label)

    def describe_all(self):
        for label, route in self.routes.items():
            yield label, route.describe()

import depot.fleet as fleet
from depot import Parcel, Planner, Size, Van
from depot import weigh as total_grams
from depot.parcels import Address
from depot.routing import Round, Stop, visit
from depot.routing.planner import RouteError

HOME = Address(street="1 Quai d'Été", town="Nîmes")


def morning(planner: Planner, parcels: list[Parcel]):
    van = Van("north")
    van.start()
    with planner.route_for(van) as route:
        try:
            route.add(Parcel.letter(HOME)).add(parcels[0])
        except RouteError as error:
            print("refusé :", error.stop.describe())
    large = [parcel.kilos for parcel in parcels if parcel.size is Size.LARGE]
    van.load(Parcel(label="box", grams=900, address=HOME, size=Parcel.size_for(900)))
    return large, total_grams(parcels), van.hours(miles=3), van.miles


async def evening(planner: Planner):
    if (route := await planner.latest("north")) and not Planner.Options.strict:
        print(route.describe())
    spare = fleet.spare_van()
    print(spare.speed(), spare.flash(), spare.limit, fleet.whereabouts(spare))
    bicycle = fleet.Bicycle("red")
    print(bicycle.speed(), bicycle.locate(), Round(bicycle).describe())
    return visit(Stop(HOME))


def identify(thing: object) -> str:
    if isinstance(thing, Parcel):
        thing.notes.append("seen")
        return thing.describe()
    match thing:
        case Stop(label=label):
            return label
    return "describe"


def shadows(visit, HOME=HOME):
    """Neither visit nor Size below is the imported one."""
    sizes = [Size for Size in range(3)]
    double = lambda morning: morning * 2
    return visit(HOME), double(sizes)


def untyped(anything):
    return anything.describe(), anything.label


async def main():
    planner = Planner()
    morning(planner, [])
    await evening(planner)
    print(identify(HOME), shadows(print), untyped(HOME), *planner.describe_all())

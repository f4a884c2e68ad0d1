from fixtures import check_routes

CONTROLLER = """
export default class Maps {
  index() {}
  create() {}
  show() {}
  update() {}
  destroy() {}
  pin() {}
}
"""


def test_groups_resources_and_lazy_controllers():
    routes = """
--- package.json
{ "imports": { "#controllers/*": "./app/controllers/*.js" } }
--- start/routes.ts
import router from "@adonisjs/core/services/router"
const Maps = () => import("#controllers/maps")
router.group(() => {
  router.group(() => {
    router.resource("shops.maps", Maps).apiOnly().except(["destroy"])
  }).prefix("v1").as("first")
  router.post("/maps/:id/pin", [Maps, "pin"]).prefix("/old")
}).prefix("/api")
router.get("/all", "#controllers/maps.index")
--- app/controllers/maps.ts"""
    below = "/api/v1/shops/{shop_id}/maps"
    expected = [f"GET {below} index", f"GET {below}/{{id}} show"]
    expected += [f"{method} {below}/{{id}} update" for method in ("PUT", "PATCH")]
    check_routes(routes + CONTROLLER, [*expected, "POST /api/old/maps/{id}/pin pin", "GET /all index"])


def test_version_5_names_its_controllers():
    routes = """
--- package.json
{}
--- start/routes.ts
import Route from "@ioc:Adonis/Core/Route"
Route.group(() => {
  Route.get("maps/:id", "MapsController.show")
}).prefix("/api").middleware("auth")
--- app/Controllers/Http/MapsController.ts"""
    check_routes(routes + CONTROLLER, ["GET /api/maps/{id} show"])

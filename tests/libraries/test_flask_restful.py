from fixtures import check_handler, check_routes


def test_resources_under_a_blueprint_and_a_prefix():
    check_routes(
        """
        --- app.py
        from flask import Blueprint, Flask
        from flask_restful import Api, Resource
        app, part = Flask(__name__), Blueprint("api", __name__, url_prefix="/api")
        api = Api(part, prefix="/v1")
        class Readable(Resource):
            def get(self): ...
        class Todo(Readable):
            def delete(self): ...
            def helper(self): ...
        api.add_resource(Todo, "/todos/<int:id>", "/tasks/<id>")
        @api.resource("/ping")
        class Ping(Resource):
            def post(self): ...
        app.register_blueprint(part)
        """,
        [
            *(
                f"{verb.upper()} /api/v1/{name}/{{id}} {verb}"
                for verb in ("get", "delete")
                for name in ("todos", "tasks")
            ),
            "POST /api/v1/ping post",
        ],
    )


def test_a_subclass_of_api_that_is_bound_later():
    check_handler("""
        --- api.py
        from flask_restful import Api, Resource
        class Versioned(Api):
            def add(self, resource, *urls):
                self.add_resource(resource, *["/v2" + url for url in urls])
        class Todos(Resource):
            def get(self): ...
            def post(self): ...  # <- target
        api = Versioned()
        api.add(Todos, "/todos")
        --- app.py
        from flask import Flask
        from api import api
        def create_app():
            app = Flask(__name__)
            api.init_app(app)
            return app
        --- page.js
        fetch("$0/v2/todos", { method: "POST" })
    """)


def test_restx_namespaces():
    check_routes(
        """
        --- cats.py
        from argparse import Namespace as Options
        from flask_restx import Namespace, Resource
        options = Options(name="no routes")
        cats, dogs = Namespace("cats"), Namespace("dogs", path="/hounds")
        @cats.route("/")
        class Cats(Resource):
            def get(self): ...
        @dogs.route("/<id>")
        class Dog(Resource):
            def put(self): ...
        --- app.py
        from flask import Flask
        from flask_restx import Api, Resource
        from cats import cats, dogs
        api = Api(Flask(__name__), "1.0", prefix="/api")
        api.add_namespace(cats)
        api.add_namespace(dogs, path="/pets/dogs")
        birds = api.namespace("birds", description="Birds")
        @birds.route("")
        class Birds(Resource):
            def post(self): ...
        @api.route("/health")
        class Health(Resource):
            def get(self): ...
        """,
        ["GET /api/cats/ get", "PUT /api/pets/dogs/{id} put", "POST /api/birds post", "GET /api/health get"],
    )

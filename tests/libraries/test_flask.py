from fixtures import check_handler, check_routes, check_tables


def test_blueprints_nest_and_a_registration_replaces_their_prefix():
    check_routes(
        """
        --- shop/books.py
        from flask import Blueprint
        books = Blueprint("books", __name__, url_prefix="/books/")
        @books.route("/", methods=["GET", "post"])
        def shelf(): ...
        @books.delete("<int:id>")
        def remove(id): ...
        --- shop/app.py
        from flask import Blueprint, Flask
        from shop.books import books
        def create_app():
            app = Flask(__name__)
            api = Blueprint("api", __name__, url_prefix="/api")
            api.register_blueprint(books)
            app.register_blueprint(api)
            app.register_blueprint(books, url_prefix="/old", name="old")
            @app.get("/files/<path:name>")
            def download(name): ...
            return app
        """,
        [
            *(f"{method} {prefix}/ shelf" for method in ("GET", "POST") for prefix in ("/api/books", "/old")),
            "DELETE /api/books/{id} remove",
            "DELETE /old/{id} remove",
            "GET /files/{name:path} download",
        ],
    )


def test_a_blueprint_that_is_not_seen_registered_keeps_its_prefix():
    check_routes(
        """
        --- books.py
        from flask import Blueprint
        books = Blueprint("books", __name__, url_prefix="/books")
        @books.get("/new")
        def new(): ...
        """,
        ["GET /…/books/new new"],
    )


def test_url_rules_with_class_views_and_wrapped_functions():
    check_routes(
        """
        --- app.py
        from functools import wraps
        from flask import Flask
        from flask.views import MethodView, View
        from flask_login import login_required
        app = Flask(__name__)
        def audited(view):
            @wraps(view)
            def wrapper(): return view()
            return wrapper
        def report(): ...
        class Notes(MethodView):
            def get(self): ...
            def post(self): ...
        class About(View):
            methods = ["PUT"]
            def get(self): ...
            def dispatch_request(self): ...
        app.add_url_rule("/report", "report", audited(report))
        app.add_url_rule("/notes", view_func=login_required(Notes.as_view("notes")))
        app.add_url_rule("/drafts", view_func=Notes.as_view("drafts"), methods=["POST"])
        app.add_url_rule("/about", view_func=About.as_view("about"))
        """,
        [
            "GET /report report",
            "GET /notes get",
            "POST /notes post",
            "POST /drafts post",
            "PUT /about dispatch_request",
        ],
    )


def test_a_view_is_built_with_the_arguments_of_as_view():
    check_tables(
        """
        --- app.py
        from flask import Flask
        from flask.views import MethodView
        from flask_sqlalchemy import SQLAlchemy
        app, db = Flask(__name__), SQLAlchemy()
        class Story(db.Model): ...
        class Poem(db.Model): ...
        class Listing(MethodView):
            def __init__(self, model):
                self.model = model
            def get(self):
                return self.model.query.all()
        for name, model in (("stories", Story), ("poems", Poem)):
            app.add_url_rule(f"/{name}", view_func=Listing.as_view(name, model))
        --- page.js
        fetch("$0/poems")
        """,
        {"poem": "read"},
    )


def test_strict_slashes_can_be_turned_off_for_the_application():
    source = """
        --- app.py
        from flask import Flask
        app = Flask(__name__)
        {setting}
        @app.get("/books")
        def books(): ...  # {mark}
        --- page.js
        fetch("$0/books/")
        """
    check_handler(source.format(setting="app.url_map.strict_slashes = False", mark="<- target"))
    check_handler(source.format(setting="", mark=""), "no-match")


def test_a_dispatcher_mounts_applications():
    check_routes(
        """
        --- app.py
        from flask import Flask
        from werkzeug.middleware.dispatcher import DispatcherMiddleware
        front, back = Flask("front"), Flask("back")
        @front.get("/home")
        def home(): ...
        @back.get("/jobs")
        def jobs(): ...
        application = DispatcherMiddleware(front, {"/admin": back})
        """,
        ["GET /home home", "GET /admin/jobs jobs"],
    )


def test_a_class_that_is_only_named_like_flasks_has_no_routes():
    check_routes(
        """
        --- app.py
        from drawings import Blueprint
        plan = Blueprint("plan")
        @plan.route("/north")
        def north(): ...
        """,
        [],
    )


def test_an_installed_copy_of_the_framework_is_the_framework():
    check_routes(
        """
        --- third/Flask-3.1.0.dist-info/METADATA
        Name: Flask
        --- third/flask/__init__.py
        class Flask:
            def route(self, rule): return lambda view: view
        --- main.py
        from flask import Flask
        app = Flask(__name__)
        @app.route("/books")
        def books(): ...
        """,
        ["GET /books books"],
    )


def test_a_blueprint_that_could_not_be_followed_is_a_loss():
    answer = check_handler(
        """
        --- main.py
        import sys
        from flask import Flask
        app = Flask(__name__)
        app.register_blueprint(globals()[sys.argv[1]], url_prefix="/books")
        --- web/page.js
        fetch("/bo$0oks/7")
        """
    )
    assert "under that prefix, what is mounted here could not be followed" in answer.reason


def test_an_unpacked_wheel_is_the_project():
    check_routes(
        """
        --- shop-1.0.dist-info/METADATA
        Name: shop
        --- shop/__init__.py
        from flask import Flask
        app = Flask(__name__)
        @app.route("/books")
        def books(): ...
        """,
        ["GET /books books"],
    )

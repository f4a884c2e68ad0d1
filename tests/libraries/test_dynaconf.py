from fixtures import check_routes

APPLICATION = """
--- config.py
from dynaconf import Dynaconf, Validator
settings = Dynaconf(validators=[Validator("WEB.prefix", default="/desk/"), Validator("web.host", default="localhost")])
settings.web.prefix = settings.web.prefix.strip()
--- main.py
from flask import Blueprint, Flask
from config import settings
books = Blueprint("books", __name__)
@books.get("/books")
def listed(): ...
Flask(__name__).register_blueprint(books, url_prefix=settings.web.PREFIX.rstrip("/") + "/api")
"""


def test_a_prefix_has_its_validators_default():
    check_routes(APPLICATION, ["GET /desk/api/books listed"])


def test_a_prefix_that_a_file_of_settings_may_change_is_unknown():
    check_routes(APPLICATION + '--- settings.toml\n[web]\nprefix = "/other"\n', ["GET /…/api/books listed"])

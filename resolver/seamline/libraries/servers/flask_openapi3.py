"""flask-openapi3: Flask under other names, and classes of views that need no base."""

from seamline.domain.values import NOTHING, Value
from seamline.libraries.servers import flask
from seamline.rules.call import Call
from seamline.rules.library import Library

_VIEWS = "flask_openapi3.APIView"

library = Library("python", server_words=("flask_openapi3",))
library.alias(flask.APP, "flask_openapi3.OpenAPI")
library.alias(flask.BLUEPRINT, "flask_openapi3.APIBlueprint")


@library.method((flask.APP, flask.BLUEPRINT), "register_api")
def register_api(call: Call) -> Value:
    flask.attach(call, call.receiver, call.argument(0, "api"), call.keyword("url_prefix"))
    return NOTHING


@library.method(flask.APP, "register_api_view")
def register_views(call: Call) -> Value:
    flask.attach(call, call.receiver, call.argument(0, "api_view"), call.argument(1, "url_prefix"))
    return NOTHING


@library.function(_VIEWS)
def views(call: Call) -> Value:
    return flask.make_router(call, flask.BLUEPRINT, call.argument(0, "url_prefix"))

"""Flask-Marshmallow's extension object, whose members are base classes and fields."""

from __future__ import annotations

from seamline.domain.values import External, Value
from seamline.rules.call import Call
from seamline.rules.library import Library

EXTENSION = "flask_marshmallow.Marshmallow"

library = Library("python")


@library.function(EXTENSION)
def extension(call: Call) -> Value:
    """It stands for its class, so that `ma.Schema` has a path as any imported base has."""
    return External(EXTENSION)

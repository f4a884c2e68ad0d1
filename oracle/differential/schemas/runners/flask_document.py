"""Prints the OpenAPI document that the function `document` in `main` gives for its Flask application."""

import json

from main import app, document

with app.app_context():
    print(json.dumps(document(), default=str))

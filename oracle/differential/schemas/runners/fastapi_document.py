"""Prints the OpenAPI document of the FastAPI application in `main`."""

import json

from main import app

print(json.dumps(app.openapi()))

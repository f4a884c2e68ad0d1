"""Prints the OpenAPI document of the Django Ninja API in `shop.urls`, under the settings in `shop.settings`."""

import json
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
django.setup()

from shop.urls import api  # noqa: E402

print(json.dumps(api.get_openapi_schema(), default=str))

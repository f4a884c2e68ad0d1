"""Prints the OpenAPI document that drf-spectacular generates under the settings in `shop.settings`."""

import json
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
django.setup()

from drf_spectacular.generators import SchemaGenerator  # noqa: E402

print(json.dumps(SchemaGenerator().get_schema(public=True), default=str))

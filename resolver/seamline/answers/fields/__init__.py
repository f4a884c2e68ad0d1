"""Answers about fields: findings, lineage, the hover's summary, curl commands and the OpenAPI document.

One module to each. They all read `boundaries/fields`, and compute nothing until they are asked.
"""

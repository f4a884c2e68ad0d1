"""Measurements of Seamline against independent answers. Not shipped."""

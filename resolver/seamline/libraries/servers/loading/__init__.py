"""Routers that are loaded by listing a folder, and importing what is in it.

The workspace's own list of files stands in for the disk, so a listing is known, and is worked out again when a file
comes or goes. Start at `folders.py`. `node.py` and `python.py` give each language's path, listing and import functions.
"""

"""Renaming one static segment of a route, with all the client text that spells it.

Start at `plan.py`. Nothing here knows how a framework builds its paths or a client its URLs. The edit is made on trial,
as unsaved text, and the workspace is read again: the routes that moved are the renamed ones, and a piece of a URL is
edited if that brings its request back to its handler. A last trial, with every edit, shows that nothing else moved.
"""

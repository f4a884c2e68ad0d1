"""Servers with no router: one function takes every request, and tests its path and method itself.

The function is read with a marker in place of the path and of the method, so whatever holds a marker is known to come
from the request, under any name. `conditions.py` reads one test, `branches.py` makes routes of the branches, and
`listeners.py` and `sockets.py` say which functions take requests. `forwarding.py` is for those that send one on.
"""

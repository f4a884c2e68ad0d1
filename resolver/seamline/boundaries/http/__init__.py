"""Joining requests to routes.

`folding.py` turns registrations into routes, and `matching.py` chooses among them as their framework would.
`linker.py` is the place to start: it takes one method and URL through proxies and ever weaker readings, and each
assumption lowers the link's class. `sites.py` runs a wrapper's callers until the URL is known, and `senders.py` goes
on up to the screens.
"""

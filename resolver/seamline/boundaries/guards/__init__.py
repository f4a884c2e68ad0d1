"""Which guards stand before a route, and whether they refuse a request that has no credential.

Start at `routes.py`, which gathers a route's guards and gives the verdict. `anonymous.py` reads the project's own
guards, by following them for a request with no credential, on the few values of `signs.py`.

A route that is wrongly called guarded drops off the audit list. So `yes` needs every path through a guard to refuse,
and any doubt gives `unknown`. That is why this does not use the interpreter, which joins the paths that raise away.
"""

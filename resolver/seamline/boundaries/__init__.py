"""The places where one program calls another: who sends, who serves, and how the two are matched.

`http/` joins URLs to routes, and `named/` joins calls that name an operation. Both yield the same routes, links and
sites, so the answers above treat them alike. `sql/` goes on from a handler to its tables, and `fields/` to what is
sent and returned. Nothing here imports a library: it all works from facts.
"""

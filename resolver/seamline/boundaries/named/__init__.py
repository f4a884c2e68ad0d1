"""The boundaries that are crossed by a name: tRPC, GraphQL, server actions, and route names in templates.

What serves these calls stands in the route table, with an `OperationName` for a pattern. Each call comes out as the
`Linked` request that the answers read, so they need no code for any one protocol. Start at `sites.py`, which lists
the boundaries and holds all that `boundaries/http` calls.

A name is written whole where it is used, unlike a URL. So these calls are read from the syntax, and only the few
expressions that say which client or document is meant are evaluated. No component is run to find them.
"""

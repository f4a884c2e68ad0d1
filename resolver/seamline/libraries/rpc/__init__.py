"""Libraries whose calls name an operation and have no URL: tRPC, oRPC, server actions and GraphQL's servers.

Each gives its operations to the route table as endpoints with an `OperationName`. tRPC and the actions also find
their calls, as `NamedCall`s, which `boundaries/named` matches. Start at `trpc_routers.py`.
"""

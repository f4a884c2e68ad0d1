"""GraphQL's servers. Each module finds resolvers, and where the schema is written in code also its types.

Resolvers are found by their declarations, not from the server down: schemas are mostly put together by globs and
merges that cannot be followed. `rules/graphql.py` is their kit. Start at `resolver_maps.py`.
"""

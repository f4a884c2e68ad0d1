"""References by binding, for Python and TypeScript: scopes, a small static typer, and the search."""

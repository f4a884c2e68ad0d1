"""Measures what structural questions cost a coding agent: through `seamline mcp`, and by searching and reading."""

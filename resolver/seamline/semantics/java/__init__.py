"""Java: packages and imports, classes, static types and references."""

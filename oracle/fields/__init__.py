"""The field benchmarks: renames planted in real applications, and their own OpenAPI documents."""

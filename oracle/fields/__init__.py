"""The field benchmarks: renames planted in real applications, and their own OpenAPI documents."""

from pathlib import Path

HERE = Path(__file__).parent

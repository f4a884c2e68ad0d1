"""Angular's environment files: since version 15, `ng serve` swaps in the development one."""

from __future__ import annotations

from seamline.evaluation.library import Analysis, Library

library = Library("typescript")


@library.swaps
def development(analysis: Analysis, file: str) -> str | None:
    swapped = file.removesuffix("ts") + "development.ts"
    return swapped if file.endswith("/environments/environment.ts") and analysis.files.exists(swapped) else None

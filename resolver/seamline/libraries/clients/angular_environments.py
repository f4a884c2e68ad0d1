"""Angular's environment files: since version 15, `ng serve` swaps in the development one."""

from __future__ import annotations

from seamline.rules.context import Project
from seamline.rules.library import Library

library = Library("typescript")


@library.swaps
def development(project: Project, file: str) -> str | None:
    swapped = file.removesuffix("ts") + "development.ts"
    return swapped if file.endswith("/environments/environment.ts") and project.files.exists(swapped) else None

"""The modules of a Maven or Gradle build: which are deployed, and what each is made of."""

from __future__ import annotations

import re

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.memo import query
from seamline.source.paths import folder_of, name_of

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_MAIN_WORDS = ("SpringBootApplication", "SpringApplication", "SpringCloudApplication", "ApplicationPath", "QuarkusMain")


@query
def module_of(analysis: Analysis, file: str) -> str:
    """The nearest folder that has a build file, or else holds `src/main`, or else the workspace's root."""
    folders = list(analysis.files.folders_above(file))
    built = (one for one in folders if any(analysis.files.exists(f"{one}/{name}") for name in _BUILD_FILES))
    laid_out = (folder_of(folder_of(one)) for one in folders if one.endswith(("/src/main", "/src/test")))
    return max(next(built, ""), next(laid_out, ""), folders[-1], key=len)


@query
def build_text(analysis: Analysis, module: str) -> str:
    return "\n".join((analysis.files.text(f"{module}/{name}") or b"").decode() for name in _BUILD_FILES)


def inherited_build_text(analysis: Analysis, module: str) -> str:
    """The module's own build files, then those of the folders above it."""
    return "\n".join(build_text(analysis, folder) for folder in analysis.files.folders_above(module + "/"))


@query
def _modules(analysis: Analysis) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(folder_of, analysis.files.matching(r"/(pom\.xml|build\.gradle(\.kts)?)$"))))


@query
def _main_modules(analysis: Analysis) -> tuple[str, ...]:
    return tuple(dict.fromkeys(module_of(analysis, file) for file in real_files(analysis, "java", *_MAIN_WORDS)))


@query
def _dependencies(analysis: Analysis, module: str) -> tuple[str, ...]:
    """The workspace's modules that this one names as an artifact or a project."""
    own = re.sub(r"(?s)<(parent|dependencyManagement)>.*?</\1>", "", build_text(analysis, module))
    named = set(re.findall(r"(?:<artifactId>\s*|project\W+(?:[\w.-]+:\W*)*)([\w.-]+)", own))
    return tuple(one for one in _modules(analysis) if {name_of(one), _artifact(analysis, one)} & named)


def _artifact(analysis: Analysis, module: str) -> str:
    found = re.search(r"<artifactId>\s*([\w.-]+)", build_text(analysis, module).rpartition("</parent>")[2])
    return found[1] if found else ""


@query
def deployed_in(analysis: Analysis, module: str) -> tuple[str, ...]:
    """The applications that a module's code is part of: itself, or those that depend on it."""
    mains = _main_modules(analysis)
    if module in mains:
        return (module,)
    found = []
    for main in mains:
        parts = [main]
        for part in parts:  # the list grows
            parts += [one for one in _dependencies(analysis, part) if one not in parts]
        found += [main] if module in parts else []
    return tuple(found) or (module,)


def application_of(analysis: Analysis, file: str) -> str:
    return deployed_in(analysis, module_of(analysis, file))[0]

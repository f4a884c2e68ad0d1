"""Declarations that a framework, a tool or a package's users may reach without the workspace naming them."""

from __future__ import annotations

import re

from seamline.answers.extension_points.surface import Surface
from seamline.answers.lineage import UnitId, ancestry, defined_by
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.sql.tables import models
from seamline.rules.analysis import Analysis
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.semantics.references.sites import last_name
from seamline.semantics.script_modules import dependencies
from seamline.source.paths import folder_of, language_of
from seamline.syntax import ir
from seamline.syntax.units import Header

_MIGRATION = re.compile(r"(^|/)(migrations?|alembic|versions|seed(s|ers)?)/")
# Files that a tool loads by their path, to call or read whatever they define.
_LOADED_BY_PATH = re.compile(
    r"(^|/)(management/commands|templatetags|settings)/.*\.py$"
    r"|(^|/)(apps|admin|settings|setup|manage|wsgi|asgi|noxfile|fabfile|locustfile|sitecustomize|\w*conf|gunicorn\w*)\.py$"
    r"|[.-](config|conf|setup|d)\.\w+$"
    r"|(^|/)(pages|routes|params)/.*\.(vue|svelte)$"
    r"|(^|/)(\+[^/]*|(middleware|proxy|instrumentation|hooks|entry|root)(\.client|\.server|-client)?\.[cm]?[jt]sx?)$"
)
# Where a file-based framework takes a file's exports, by the package that the project depends on.
_EXPORTS_TAKEN = {
    "next": r"(^|/)pages/|/(page|layout|route|loading|(global-)?error|not-found|template|default|sitemap|robots"
    r"|manifest|(apple-)?icon|\w+-image|mdx-components)\.\w+$",
    "nuxt": r"(^|/)(pages|layouts|middleware|plugins|modules|server/(api|routes|tasks))/|/(app|error|router)\.[\w.]+$",
    "@remix-run/react": r"(^|/)routes/",
    "@react-router/dev": r"(^|/)app/",
    "@sveltejs/kit": r"(^|/)params/",
    "expo-router": r"(^|/)app/",
    "react-email": r"(^|/)emails/",
    "astro": r"(^|/)pages/",
    "gatsby": r"(^|/)(pages/|gatsby-)",
}
_GENERATED = re.compile(
    rb"(?i)auto-?generated|automatically generated|generated (by|from|using|with)|@generated|do not edit"
)
_INERT_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "property", "dataclass", "cache", "lru_cache", "cached_property", "contextmanager"}
    | {"final", "Deprecated", "SuppressWarnings", "FunctionalInterface", "SafeVarargs", "Nullable", "NonNull"}
)
_INERT_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "Serializable"})
_CALLED_BY_THE_RUNTIME = {
    "python": re.compile(r"__\w+__|_\w+_|main|(lambda_)?handler"),
    "typescript": re.compile(r"constructor|toString|toJSON|valueOf|then|handler|\W.*|(ng|on|before)[A-Z]\w*"),
    "java": re.compile(
        r"<.*|main|premain|(get|set|is)[A-Z]\w*|toString|equals|hashCode|clone|finalize|valueOf"
        r"|(read|write)(Object\w*|Resolve|Replace)"
    ),
}


def is_migration(relative: str) -> bool:
    return bool(_MIGRATION.search(relative))


class EntryPoints:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        anchors = (*route_table(analysis).by_handler, *(model.at for model in models(analysis).by_key.values()))
        self._known = {UnitId(at.file, at.unit) for at in anchors}
        self._known |= {UnitId(file, key.partition(".")[0]) for file, key in self._known}
        self._published = Surface(analysis).exported

    def covers_file(self, file: str) -> bool:
        """Also generated code, which is not for anyone to delete."""
        files = self._analysis.files
        relative = files.relative(file)
        if files.is_test(file) or is_migration(relative) or _LOADED_BY_PATH.search(relative):
            return True
        return bool(_GENERATED.search((files.text(file) or b"")[:500]))

    def covers(self, file: str, header: Header) -> bool:
        analysis, unit, language = self._analysis, UnitId(file, header.key), language_of(file)
        assert language
        if unit in self._known or unit in self._published or _is_decorated(analysis, unit):
            return True
        if (header.owner or language == "python") and _CALLED_BY_THE_RUNTIME[language].fullmatch(header.name):
            return True
        if header.kind == "class" and self._is_found_by_scanning(unit, header):
            return True
        if header.owner:
            return self._is_called_from_outside(unit, UnitId(file, header.owner))
        return language == "typescript" and self._is_taken_export(file, header.name)

    def _is_called_from_outside(self, member: UnitId, owner: UnitId) -> bool:
        """What a library's base class declares is unknown, so any method of its subclass may be an override."""
        node = self._analysis.unit(*member)
        if isinstance(node, ir.Func) and "private" in node.modifiers:
            return False
        return bool(ancestry(self._analysis, owner).foreign - _INERT_BASES)

    def _is_found_by_scanning(self, cls: UnitId, header: Header) -> bool:
        analysis = self._analysis
        lineage = ancestry(analysis, cls)
        members = [one for one in headers(analysis, cls.file).values() if one.owner == cls.key]
        if any(one.name == "main" or _is_decorated(analysis, UnitId(cls.file, one.key), "Override") for one in members):
            return language_of(cls.file) == "java" or bool(header.owner)
        if language_of(cls.file) == "java":
            return bool(lineage.foreign - _INERT_BASES) or self._is_repository_fragment(header.name)
        if language_of(cls.file) != "python":
            return False
        return bool(header.owner) or any(map(self._collects_subclasses, (cls, *lineage.ancestors)))

    def _is_repository_fragment(self, name: str) -> bool:
        """Spring Data finds `XImpl` by its name, where `X` is a repository or an interface that one extends."""
        files, interface = self._analysis.files, name.removesuffix("Impl")
        naming = files.with_word("java", interface, tests=False) if interface != name else ()
        return any(b"org.springframework.data." in (files.text(file) or b"") for file in naming)

    def _collects_subclasses(self, cls: UnitId) -> bool:
        analysis, node = self._analysis, defined_by(self._analysis, cls)
        bases = node.bases if isinstance(node, ir.ClassDef) else ()
        if any(isinstance(base, ir.Keyword) and last_name(base.value) != "ABCMeta" for base in bases):
            return True
        naming = set(analysis.files.with_word("python", cls.key))
        scanning = (
            *analysis.files.with_word("python", "__subclasses__"),
            *analysis.files.with_word("python", "getmembers"),
        )
        return f"{cls.key}.__init_subclass__" in headers(analysis, cls.file) or not naming.isdisjoint(scanning)

    def _is_taken_export(self, file: str, name: str) -> bool:
        if name not in module_scope(self._analysis, file).exports.values():
            return False
        relative, declared = self._analysis.files.relative(file), dependencies(self._analysis, folder_of(file))
        taken = (pattern for package, pattern in _EXPORTS_TAKEN.items() if package in declared)
        return name in ("handler", "exports.handler") or any(re.search(pattern, "/" + relative) for pattern in taken)


def _is_decorated(analysis: Analysis, unit: UnitId, *ignored: str) -> bool:
    node = analysis.unit(*unit)
    decorators = list(node.decorators if isinstance(node, ir.Func | ir.ClassDef) else ())
    for param in node.params if isinstance(node, ir.Func) else ():
        decorators += param.decorators
    return bool(set(map(last_name, decorators)) - _INERT_DECORATORS - set(ignored))

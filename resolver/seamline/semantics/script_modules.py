"""Which file a TypeScript or JavaScript import means, with nothing installed or built."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from seamline.base.memo import query, recursive_query
from seamline.semantics.bundler_aliases import bundler_aliases
from seamline.semantics.program import Program
from seamline.source.formats import read_json, table
from seamline.source.paths import SCRIPT_SUFFIXES, folder_of, joined, shared_depth

_ENDINGS = (
    *SCRIPT_SUFFIXES,
    ".d.ts",
    *("/index" + suffix for suffix in SCRIPT_SUFFIXES[:6]),
    "/index.d.ts",
    "/index.vue",
)
_COMPILED_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_OUTPUT_FOLDER = re.compile(r"^(\./)?(dist|build|lib|out)(/(esm?|cjs|types|src))?/")
_ROOT_ALIAS = re.compile(r"(?:@@?|~~?|#)/|~(?=\w)")
_ASSET = re.compile(r"\.(s?[ac]ss|less|svg|png|jpe?g|gif|webp|mdx?|html|ya?ml|g(raph)?ql)$|\?")
_BUNDLERS = ("vite", "tsup", "tsdown", "rollup", "rolldown")
_ENTRY_OPTION = re.compile(r"\b(?:entry|input)\s*:\s*(\[[^\]]{0,2000}\]|\{[^}]{0,2000}\}|[^\n]*)")
_SCRIPT_PATH = re.compile(r"""["'`]([\w./-]+\.[cm]?[jt]sx?)["'`]""")
_AMD_DEFINITION = re.compile(rb"(?m)^define\(")
_NODE_MODULES = frozenset({
    "assert", "buffer", "cluster", "console", "constants", "crypto", "dns", "domain", "events", "fs", "http", "https",
    "module", "net", "os", "path", "process", "querystring", "stream", "timers", "tls", "url", "util", "zlib",
})  # fmt: skip

Aliases = tuple[tuple[str, tuple[str, ...]], ...]


@query
def script_module(program: Program, folder: str, specifier: str) -> str | None:
    specifier = specifier.partition("?")[0].removesuffix("/")
    return next(filter(None, (_existing(program, path) for path in _candidates(program, folder, specifier))), None)


@query
def manifest(program: Program, folder: str) -> dict[str, Any]:
    """The folder's own package.json."""
    path = folder + "/package.json"
    return read_json(program.files, path) if program.files.exists(path) else {}


@query
def package_folder(program: Program, folder: str) -> str:
    """The nearest folder at or above this one that has a package.json; failing that, the root."""
    above = list(program.files.folders_above(folder + "/"))
    return next((one for one in above if program.files.exists(one + "/package.json")), above[-1])


@query
def dependencies(program: Program, folder: str) -> frozenset[str]:
    """The packages that any package.json at or above this folder declares."""
    return frozenset(
        name
        for above in program.files.folders_above(folder + "/")
        for group in ("dependencies", "devDependencies", "peerDependencies")
        for name in table(manifest(program, above), group)
    )


def is_absent(program: Program, folder: str, specifier: str) -> bool:
    """Whether an import means a script of the project's own that is not there, as a build's output is not."""
    aliases = (alias for one in program.files.folders_above(folder + "/") for alias in _aliases(program, one))
    is_installed = package_name(specifier) in dependencies(program, folder)  # an alias such as `@*` also fits these
    is_own = (
        specifier.startswith((".", "$lib/"))
        or bool(_ROOT_ALIAS.match(specifier))
        or package_name(specifier) in _packages(program)
        or (not is_installed and any(_substituted(tuple(one for one in aliases if one[0] != "*"), specifier)))
    )
    return is_own and not _ASSET.search(specifier) and script_module(program, folder, specifier) is None


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def _candidates(program: Program, folder: str, specifier: str) -> Iterator[str]:
    if specifier.startswith("."):
        yield joined(folder, specifier)
        return
    above = list(program.files.folders_above(folder + "/"))
    for one in above:
        yield from _substituted(_aliases(program, one), specifier)
    package = package_folder(program, folder)
    if specifier.startswith("#"):
        yield from _configured_entry_points(package, table(manifest(program, package), "imports"), specifier)
    parts, name = specifier.split("/"), package_name(specifier)
    for home in sorted(_packages(program).get(name, ()), key=lambda home: -shared_depth(home, folder)):
        yield from _package_files(program, home, "." + specifier[len(name) :])
    if name not in dependencies(program, folder):
        yield from _substituted(_longest_first(bundler_aliases(program, package)), specifier)
    # Bundlers set these up in scripts, or in files that only a build generates.
    if name == "$lib":
        yield f"{package}/src/lib{specifier[4:]}"
    elif name in ("#server", "#shared"):  # Nuxt's
        yield f"{package}/{specifier[1:]}"
    elif alias := _ROOT_ALIAS.match(specifier):
        for home in (package + "/src", package + "/app", package, *above):
            yield f"{home}/{specifier[alias.end() :]}"
    elif name not in (declared := dependencies(program, folder)):
        # A lone name may also be a module of Node's, or a package of a workspace that declares none.
        is_own = len(parts) > 1 or (declared and name not in _NODE_MODULES and not name.startswith("node:"))
        within = [one for one in reversed(above) if one.startswith(package + "/")][:2] if declared else []
        homes = (package + "/src", *[package] * (len(parts) > 1), *within) if is_own else ()
        yield from (f"{home}/{specifier.removeprefix('@')}" for home in homes)
        yield from _by_other_packages_alias(program, specifier) if specifier.startswith("@") else ()
        # An AMD module is named from a base folder, which the page sets. A library's copy has a wrapper around it.
        beside = (f"{home}/{specifier}.js" for home in above if f"{home}/".startswith(package + "/"))
        yield from (file for file in beside if program.files.exists(file) and _is_amd(program, file))


def _by_other_packages_alias(program: Program, specifier: str) -> list[str]:
    """A plugin's folder is built as part of its host, and so has the host's aliases. Only one may fit."""
    found = {_existing(program, path) for path in _substituted(_named_aliases(program), specifier)} - {None}
    return list(filter(None, found)) if len(found) == 1 else []


@query
def _named_aliases(program: Program) -> Aliases:
    """Of the whole workspace. One such as `@/*` means another folder in each package."""
    folders = dict.fromkeys(map(folder_of, program.files.matching(r"/[tj]sconfig\.json$")))
    return tuple(one for folder in folders for one in _aliases(program, folder) if re.match(r"@\w", one[0]))


@query
def _is_amd(program: Program, file: str) -> bool:
    return bool(_AMD_DEFINITION.search(program.files.text(file) or b""))


def _existing(program: Program, path: str) -> str | None:
    exists = program.files.exists
    if path.endswith((*SCRIPT_SUFFIXES, ".json")) and exists(path):
        return path
    stem = _COMPILED_SUFFIX.sub("", path)
    return next((stem + ending for ending in _ENDINGS if exists(stem + ending)), None)


def _substituted(aliases: Aliases, specifier: str) -> Iterator[str]:
    for pattern, targets in aliases:
        before, star, after = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(before) and specifier.endswith(after)):
            middle = specifier[len(before) : len(specifier) - len(after)]
            yield from (target.replace("*", middle) for target in targets)


def _longest_first(aliases: Iterable[tuple[str, tuple[str, ...]]]) -> Aliases:
    return tuple(sorted(aliases, key=lambda alias: ("*" in alias[0], -len(alias[0].partition("*")[0]))))


@query
def _aliases(program: Program, folder: str) -> Aliases:
    """The `paths` and `baseUrl` of the folder's own configuration, and of those that it references."""
    configs = [f"{folder}/{name}.json" for name in ("tsconfig", "jsconfig", "tsconfig.base", "tsconfig.app")]
    configs = [path for path in configs if program.files.exists(path)]
    for path in configs[:1]:
        for reference in _as_list(read_json(program.files, path).get("references")):
            target = joined(folder, str(table(reference).get("path", "")))
            configs.append(target if target.endswith(".json") else target + "/tsconfig.json")
    found: list[tuple[str, tuple[str, ...]]] = []
    for path in dict.fromkeys(configs):
        base, home, paths = _compiler_options(program, path)
        found += ((key, tuple(joined(base or home, str(one)) for one in _as_list(to))) for key, to in paths.items())
        found += [("*", (base + "/*",))] if base else []
    for key, to in table(manifest(program, folder), "_moduleAliases").items():  # of module-alias
        found += [(key + ending, (joined(folder, str(to)) + ending,)) for ending in ("", "/*")]
    return _longest_first(found)


@recursive_query(("", "", {}))
def _compiler_options(program: Program, path: str) -> tuple[str, str, dict[str, Any]]:
    """`baseUrl`, the folder that declares `paths`, and `paths`."""
    config, folder = read_json(program.files, path), folder_of(path)
    base, home, paths = "", folder, dict[str, Any]()
    for parent in map(str, _as_list(config.get("extends"))):
        homes = [
            (homes[0], parent[len(name) + 1 :])
            for name, homes in _packages(program).items()
            if parent.startswith(name + "/")
        ]
        target = joined(*homes[0]) if homes else joined(folder, parent)
        inherited = _compiler_options(program, target if target.endswith(".json") else target + ".json")
        base = inherited[0] or base
        home, paths = inherited[1:] if inherited[2] else (home, paths)
    options = table(config, "compilerOptions")
    if isinstance(options.get("baseUrl"), str):
        base = joined(folder, options["baseUrl"])
    return (base, folder, table(options, "paths")) if "paths" in options else (base, home, paths)


@query
def _packages(program: Program) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for folder in map(folder_of, program.files.matching(r"/package\.json$")):
        if isinstance(name := manifest(program, folder).get("name"), str):
            found.setdefault(name, []).append(folder)
    return found


def _package_files(program: Program, home: str, subpath: str) -> Iterator[str]:
    package = manifest(program, home)
    exports = package.get("exports")
    by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
    yield from _bundled_entries(program, home, subpath)
    yield from _configured_entry_points(home, by_subpath, subpath)
    yield from _configured_entry_points(
        home, {".": [package.get(key) for key in ("source", "module", "main", "types")]}, subpath
    )
    yield from (joined(home + "/src", subpath), joined(home, subpath))


def _bundled_entries(program: Program, home: str, subpath: str) -> list[str]:
    """The source that a bundler builds the package from: its only entry, or the one that is named as the import is."""
    entries = _bundler_entries(program, home)
    if subpath == "." and len(entries) == 1:
        return list(entries)
    wanted = "index" if subpath == "." else subpath.removeprefix("./")
    named = [one for one in entries if _COMPILED_SUFFIX.sub("", one).endswith(f"/{wanted}")]
    return named if len(named) == 1 else []


@query
def _bundler_entries(program: Program, home: str) -> tuple[str, ...]:
    """As the text of its configuration names them. A package that ships its source has none."""
    package = manifest(program, home)
    targets = _leaves([package.get(key) for key in ("exports", "main", "module")])
    if not any(_OUTPUT_FOLDER.match(one) and not program.files.exists(joined(home, one)) for one in targets):
        return ()
    configs = (f"{home}/{tool}.config.{suffix}" for tool in _BUNDLERS for suffix in ("ts", "js", "mts", "mjs"))
    texts = ((program.files.text(file) or b"").decode() for file in configs if program.files.exists(file))
    written = (path for text in texts for entry in _ENTRY_OPTION.findall(text) for path in _SCRIPT_PATH.findall(entry))
    return tuple(dict.fromkeys(filter(program.files.exists, (joined(home, path) for path in written))))


def _configured_entry_points(home: str, entries: dict[str, Any], specifier: str) -> Iterator[str]:
    """An entry that names build output stands for the source that it is built from."""
    for target in _substituted(_longest_first((key, tuple(_leaves(to))) for key, to in entries.items()), specifier):
        yield from (joined(home, _OUTPUT_FOLDER.sub("src/", target)), joined(home, target))


def _leaves(conditions: Any) -> Iterator[str]:
    if isinstance(conditions, str):
        yield conditions
    elif isinstance(conditions, dict | list):
        for inner in conditions.values() if isinstance(conditions, dict) else conditions:
            yield from _leaves(inner)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]

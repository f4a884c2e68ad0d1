"""The setting `aliases`: an installed package's class or function that behaves as a modelled one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.rules.library import Library


def modelling(libraries: Iterable[Library], path: str) -> list[Library]:
    """The libraries with a rule for this path, or for something below it."""

    def covers(library: Library) -> bool:
        paths = (*library.functions, *library.attributes, *library.declared, *library.routers, *library.data_bases)
        return any(f"{known}.".startswith(f"{path}.") for known in paths)

    return list(filter(covers, libraries))


def alias_libraries(libraries: Iterable[Library], alias: str, target: str) -> Iterator[Library]:
    """What makes the alias stand for the target, and be searched for as the target is."""
    name = alias.rpartition(".")[2]
    for model in modelling(libraries, target):
        yield Library(
            model.language,
            server_words=(name, *model.server_words) if model.server_words else (),
            client_words=(name,) if model.client_words else (),
            aliases={alias: target},
        )

"""The seeded rule that picks queries."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from oracle.references.declarations import Declaration

# Drawn evenly over declarations, most queries would be parameters and locals, which are the easy ones.
SHARES = {
    "method": 25,
    "type": 20,
    "function": 20,
    "field": 15,
    "constant": 10,
    "constructor": 5,
    "parameter": 5,
    "local": 5,
}


class Draw:
    """Yields declarations in a seeded order, each from the kind that is furthest below its share of those kept."""

    def __init__(self, declarations: Iterable[Declaration], seed: int) -> None:
        def ticket(declaration: Declaration) -> bytes:
            # Unlike `random.shuffle`, a hash gives the same order in every Python version.
            return hashlib.sha256(f"{seed} {declaration.file}:{declaration.line}:{declaration.col}".encode()).digest()

        self._kept: Counter[str] = Counter()
        self._piles: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in sorted(declarations, key=ticket):
            self._piles[declaration.kind].append(declaration)

    def __iter__(self) -> Iterator[Declaration]:
        while kinds := [kind for kind in SHARES if self._piles[kind]]:
            yield self._piles[min(kinds, key=lambda kind: (self._kept[kind] + 1) / SHARES[kind])].pop()

    def keep(self, declaration: Declaration) -> None:
        self._kept[declaration.kind] += 1

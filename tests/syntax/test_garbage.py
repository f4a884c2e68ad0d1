"""A worker parses with the garbage collector off, so one cycle would keep a whole syntax tree alive."""

import gc

import pytest

from seamline.syntax.parsing import parse

SOURCES = {
    "ts": "type Size = 1 | 2 | 3\nexport class Pot { fill(size: Size & Known) { return fetch(`/pots/${size}`) } }",
    "py": "class Pot:\n    def fill(self, size: int | None):\n        return [one for one in range(size)]",
    "java": "class Pot { int fill(int size) { return size > 0 ? size : 1; } }",
    "vue": '<template><Pot v-for="one in pots" @click="fill(one)" /></template><script>let a: 1 | 2</script>',
}


@pytest.mark.parametrize("suffix", SOURCES)
def test_parsing_leaves_no_cycles(suffix):
    parse(suffix, SOURCES[suffix].encode())  # loading a grammar may
    gc.collect()
    gc.disable()
    try:
        assert parse(suffix, SOURCES[suffix].encode()).units
        assert gc.collect() == 0
    finally:
        gc.enable()

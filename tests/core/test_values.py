"""Which assignment a read sees, and which way a test goes. The wrong value has a route too, so it cannot pass."""

import pytest

from fixtures import opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/old/pots")
def old(): ...
@app.get("/new/pots")
def new(): ...
@app.post("/new/pots")
def add(): ...
"""
SETTINGS = "const settings = { base: '/old', word: 'old' }\n"
BUILDER = "class Builder { verb = 'POST'; method(verb) { this.verb = verb; return this } }\n"

# Each has a function `base` that gives "/new".
SCRIPTS = {
    "a module's object": SETTINGS + "function base() { settings.base = '/new'; return settings.base }",
    "by Object.assign": SETTINGS + "const base = () => Object.assign(settings, { base: '/new' }).base",
    "then spread": SETTINGS + "function base() { settings.base = '/new'; return { ...settings }.base }",
    "by a helper with a plain word": SETTINGS
    + "function use(word) { settings.word = word }\nfunction base() { use('new'); return '/' + settings.word }",
    "read by a helper": SETTINGS
    + "function read() { return settings.base }\nfunction base() { settings.base = '/new'; return read() }",
    "a static field": "class Api { static base = '/old' }\nfunction base() { Api.base = '/new'; return Api.base }",
    "a static field after its class": "class Api { static at = '/old' }\nApi.at = '/new'\nconst base = () => Api.at",
    "a static field of a subclass": """class Api { static at = '/old'; static url() { return this.at } }
        class Pots extends Api {}
        Pots.at = '/new'
        const base = () => Pots.url()""",
    "a subclass's field over the base's constructor": """class Api { constructor() { this.at = '/old' } }
        class Pots extends Api { at = '/new' }
        const base = () => new Pots().at""",
    "a constructor over its own field": """class Api { at = '/old'; constructor() { this.at = '/new' } }
        class Pots extends Api {}
        const base = () => new Pots().at""",
    "a flag that a helper sets": """function renew(options) { options.isNew = true }
        function base() { const options = { isNew: false }; renew(options); return options.isNew ? '/new' : '/old' }""",
    "a key that a helper deletes": """function reset(options) { delete options.base }
        function base() { const options = { base: '/old' }; reset(options); return options.base || '/new' }""",
    "a deep copy": """function base() {
        const options = { api: { base: '/new' } }; structuredClone(options).api.base = '/old'; return options.api.base }""",
    "lodash's deep copy": """import { cloneDeep } from 'lodash'
        function base() { const all = [{ base: '/new' }]; cloneDeep(all)[0].base = '/old'; return all[0].base }""",
    "a factory's parameter": """const make = (path) => () => { path = path.replace('old', 'new'); return path }
        const base = make('/old')""",
    "a factory's variable": """const make = () => { let at = '/old'; return { set(to) { at = to }, get: () => at } }
        function base() { const held = make(); held.set('/new'); return held.get() }""",
    "finally": "function base() { try { return '/old' } finally { return '/new' } }",
    "a list as text": "const base = () => `${['/new']}`",
    "the first that is found": "const base = () => ['', '/new', '/old'].find((one) => one)",
    "a regex's offset": "const base = () => '/new'.replace(/new/, (word, at) => (at ? word : 'old'))",
    "a split before capitals": "const base = () => '/' + 'NewOld'.split(/(?=[A-Z])/, 1).join('').toLowerCase()",
    "a mapped copy of a list": "const base = () => Array.from(['/old'], () => '/new').join('')",
    "a filter by position": "const base = () => ['/old', '/new'].filter((_, at) => at > 0).join('')",
}
PYTHON = {
    "a module's dict": 'OPTIONS = {"base": "/old"}\ndef base():\n    OPTIONS["base"] = "/new"\n    return OPTIONS["base"]',
    "by update": 'OPTIONS = {"base": "/old"}\ndef base():\n    OPTIONS.update(base="/new")\n    return OPTIONS["base"]',
    "a class defined again": 'class Api: at = "/old"\nclass Api: at = "/new"\ndef base(): return Api.at',
    "added to in a class": 'class Api:\n    at = "/n"\n    at += "ew"\ndef base(): return Api.at',
    "a branch in a class": """IS_NEW = True
class Api:
    if IS_NEW: at = "/new"
    else: at = "/old"
def base(): return Api.at""",
    "a copy": """import copy
class Api:
    def __init__(self): self.at = "/new"
def base():
    api = Api()
    copy.copy(api).at = "/old"
    return api.at""",
    "a deep copy": """import copy
def base():
    options = {"api": {"base": "/new"}}
    copy.deepcopy(options)["api"]["base"] = "/old"
    return options["api"]["base"]""",
    "a data class's arguments": """from dataclasses import dataclass
from typing import ClassVar
@dataclass
class Api:
    kind: ClassVar[str]
    at: str
@dataclass
class Pots(Api):
    at: str
    other: str
def base(): return Pots("/new", "/old").at""",
    "an object's dict": """class Api:
    at = "/old"
    def __init__(self, **given): self.__dict__.update(given)
def base(): return Api(at="/new").at""",
    "a data class's default": """from dataclasses import dataclass, field
@dataclass
class Api: at: str = field(default="/new")
def base(): return Api().at""",
    "a data class replaced": """from dataclasses import dataclass, replace
@dataclass
class Api: at: str
def base(): return replace(Api("/old"), at="/new").at""",
    "an object as text": 'class At:\n    def __str__(self): return "/new"\ndef base(): return f"{At()}"',
    "a member in a format": 'class Api: at = "new"\ndef base(): return "/{api.at}".format(api=Api)',
    "a format from a dict": 'def base(): return "/{at}".format_map({"at": "new"})',
    "a number as text": 'def base(): return "/new" if str(2) == "2" else "/old"',
    "any": 'def base(): return "/new" if any("/pots".startswith(one) for one in ("/lids", "/pots")) else "/old"',
    "all": 'def base(): return "/old" if all(one for one in ("a", "")) else "/new"',
    "super of a base": """class First:
    def at(self): return "/new"
class Second(First):
    def at(self): return "/old"
class Third(Second):
    def at(self): return super(Second, self).at()
def base(): return Third().at()""",
    "counting from one": 'def base():\n    for at, _ in enumerate(["x"], start=1): return ["/old", "/new"][at]',
    "a name after a star": 'def base():\n    *_, last = "/", "/old", "/new"\n    return last',
    "a star before a name": 'def base():\n    *first, _ = "/n", "ew", "/old"\n    return "".join(first)',
}


def handlers(files):
    with opened(files + SERVER) as fixture:
        return sorted(target.name for target in fixture.workspace.handler(fixture.cursor).targets)


def python_client(code):
    return f'--- web/a.py\nimport httpx\n{code}\ndef load(): httpx.g$0et("http://api" + base() + "/pots")'


@pytest.mark.parametrize("name", SCRIPTS)
def test_in_a_script(name):
    assert handlers(f"--- web/a.ts\n{SCRIPTS[name]}\nexport const load = () => fe$0tch(base() + '/pots')") == ["new"]


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("MOVED.some((one) => '/pots/7'.startsWith(one))", True),
        ("MOVED.some((one) => one === '/pans')", False),
        ("MOVED.some((one) => one === mystery())", None),
        ("MOVED.every((one) => one.startsWith('/'))", True),
        ("MOVED.every((one) => one === '/pots')", False),
        ("[].some(Boolean)", None),
        ("Array.from({ length: 1 }).includes('length')", None),
        ("[process.env.NEXT].some(Boolean)", None),
        ("MOVED.indexOf('/pots') === 1", True),
        ("MOVED.indexOf('/pans') > -1", False),
        ("[mystery(), '/pots'].indexOf('/pots') === 1", None),
        ("new Set(MOVED).has('/pots')", True),
        ("new Set(MOVED).has('/pans')", False),
        ("((moved) => (moved.delete('/pots'), moved.has('/pots')))(new Set(MOVED))", None),
        ("'/pots/'.at(-1) === '/'", True),
        ("typeof 7 === 'number' && typeof false === 'boolean' && void 0 === undefined", True),
        ("new Pot() instanceof Ware", True),
        ("'/pots'.startsWith('pots', 1)", None),
    ],
)
def test_a_script_s_test(test, holds):
    known = "const MOVED = ['/lids', '/pots']\nclass Ware {}\nclass Pot extends Ware {}"
    load = f"const base = () => ({test} ? '/new' : '/old')\nexport const load = () => fe$0tch(base() + '/pots')"
    assert handlers(f"--- web/a.ts\n{known}\n{load}") == {True: ["new"], False: ["old"], None: ["new", "old"]}[holds]


@pytest.mark.parametrize("name", PYTHON)
def test_in_python(name):
    assert handlers(python_client(PYTHON[name])) == ["new"]


def test_a_shared_builder_takes_the_method_that_its_chain_sets():
    call = "export const load = () => fe$0tch('/new/pots', { method: builder.method('GET').verb })"
    assert handlers(f"--- web/a.ts\n{BUILDER}const builder = new Builder()\n{call}") == ["new"]


def test_an_undecided_assignment_leaves_both():
    load = "export function load(on) { if (on) settings.base = '/new'; fe$0tch(settings.base + '/pots') }"
    assert handlers(f"--- web/a.ts\n{SETTINGS}{load}") == ["new", "old"]


def test_a_callback_does_not_see_what_another_may_assign():
    hook = "export const use = () => ({ renew() { settings.base = '/new' }, load: () => fe$0tch(settings.base + '/pots') })"
    assert handlers(f"--- web/a.ts\n{SETTINGS}{hook}") == ["old"]


@pytest.mark.parametrize(
    ("file", "statement", "reached"),
    [
        ("main.ts", "settings.base = '/new'", ["new"]),
        ("main.ts", "settings.base = mystery()", []),
        ("main.ts", "settings.base = process.env.BASE", ["old"]),
        ("main.ts", "const other = { base: '' }\nother.base = '/new'", ["old"]),
        ("main.test.ts", "settings.base = '/new'", ["old"]),
    ],
)
def test_another_module_may_replace_a_default(file, statement, reached):
    client = f"--- web/a.ts\nexport {SETTINGS}export const load = () => fe$0tch(settings.base + '/pots')\n"
    assert handlers(f"{client}--- web/{file}\nimport {{ settings }} from './a'\n{statement}") == reached


def test_a_variable_may_hold_what_its_setter_is_given():
    client = """--- web/a.ts
let base = '/old'
export function setBase(url) { base = url }
export const load = () => fe$0tch(base + '/pots')
--- web/main.ts
import { setBase } from './a'
if (mystery()) setBase('/new')"""
    assert handlers(client) == ["new", "old"]


def test_a_closure_that_sends_once_has_each_of_its_callers():
    once = "const once = (url) => { let done = false; return () => { if (done) return; done = true; fetch(url) } }"
    load = "const load = once('/new/pots')\nexport function twice() { load(); lo$0ad() }"
    assert handlers(f"--- web/a.ts\n{once}\n{load}") == ["new"]


def test_past_the_end_of_a_list_is_none_of_its_items():
    load = "export function load() { const [first, second = '/new'] = ['/old']; fe$0tch(second + '/pots') }"
    assert handlers(f"--- web/a.ts\n{load}") == ["new"]


def test_an_object_with_a_length_may_be_false():
    code = 'class Shelf:\n    def __len__(self): return count()\ndef base(): return "/old" if Shelf() else "/new"'
    assert handlers(python_client(code)) == ["new", "old"]


def test_joining_an_empty_path_adds_a_slash():
    load = 'import httpx, posixpath\ndef load(): httpx.g$0et(posixpath.join("http://api/new", "pots", ""))'
    with opened(f"--- web/a.py\n{load}{SERVER}") as fixture:
        assert fixture.workspace.handler(fixture.cursor).url.endswith("/new/pots/")

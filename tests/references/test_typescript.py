"""TypeScript's and JavaScript's references, as tsserver counts them."""

import pytest

SHOP = """\
--- shop.ts
export interface Book { kind: "book"; $0title: string }
export interface Film { kind: "film"; title: string }
--- use.tsx
import { Book, Film } from "./shop"
"""


def test_blocks_shadow_and_a_function_keeps_its_name(check_references):
    check_references("""
        --- a.ts
        export function $0total() {
          let total = 1
          return total
        }
        { const total = 2; use(total) }
        for (const total of []) use(total)
        use({ total })  // <- target
        use({ total: 1 }, "total")
        /** See {@link total}. */  // <- target
        let copy: typeof total  // <- target
    """)


def test_a_type_and_a_value_of_one_name_are_apart(check_references):
    check_references("""
        --- a.ts
        export const User = {}
        export type $0User = { id: string }
        --- b.ts
        import { User } from "./a"  // <- target
        let a: User  // <- target
        use(User)
    """)


def test_aliases_and_default_exports_are_followed(check_references):
    check_references("""
        --- ui/button.tsx
        export default function $0Button() {}
        --- ui/index.ts
        export { default as Knob } from "./button"  // <- target
        --- a.tsx
        import Press from "./ui/button"  // <- target
        const a = <Press />  // <- target
        --- b.tsx
        import * as ui from "./ui"
        import { Knob as Dial } from "./ui"  // <- target
        ui.Knob()  // <- target
        Dial()  // <- target
        function Button() {}
    """)


def test_commonjs_exports_are_followed(check_references):
    check_references("""
        --- lib.js
        function $0parse() {}
        module.exports = { parse }  // <- target
        --- main.js
        const { parse } = require("./lib")  // <- target
        const lib = require("./lib")
        parse()  // <- target
        lib.parse()  // <- target
        JSON.parse("")
    """)


@pytest.mark.parametrize("export", ["exports.$0load = () => 1", "module.exports = { $0load() {} }"])
def test_a_commonjs_export_may_have_no_variable(check_references, export):
    check_references(f"""
        --- lib.js
        {export}
        --- main.js
        const {{ load }} = require("./lib")  // <- target
        load()  // <- target
        require("./lib").load()  // <- target
    """)


def test_overrides_are_one_family(check_references):
    check_references("""
        --- a.ts
        interface Job { run(): void }  // <- target
        class Sweep implements Job { $0run() {} }
        class Mop implements Job { run() {} }  // <- target
        class Race { run() {} }
        class Timed extends Sweep { static run() {} }
        new Mop().run()  // <- target
        new Race().run()
        const job: Job = { run() {} }  // <- target
    """)


def test_a_constructor_parameter_is_a_field(check_references):
    check_references("""
        --- a.ts
        class Page {
          constructor(private $0api: Api) {
            use(api)  // <- target
          }
          load = () => this.api  // <- target
          other(api) { return api }
        }
    """)


def test_a_javascript_class_declares_by_assigning(check_references):
    check_references("""
        --- a.js
        class Page {
          constructor() { this.$0size = 1 }
          grow() { this.size++ }  // <- target
        }
        new Page().size  // <- target
    """)


@pytest.mark.parametrize(
    "code",
    [
        "function f(b: Book, x: Film) {\n b['title']  // <- target\n x.title }",
        "function f({ title }: Book) {  // <- target\n return title }",
        "type T = Book['title']  // <- target",
        "const b: Book[] = [{ title: '' }]  // <- target\nconst c = { title: '' }",
        "function f(): Promise<Partial<Book>> { return { title: '' } }  // <- target",
        "const all: Record<string, Book> = { a: { title: '' } }  // <- target\nall.x.title  // <- target",
        "function Row(props: Book) {}\nconst a = <Row title='' />  // <- target\nconst b = <a title='' />",
        "declare const m: Map<string, Book[]>\nm.get('')?.map(b => [b])[0][0].title  // <- target",
        "declare function get<T>(): Promise<T>\nget<Book>().then(b => b.title)  // <- target",
        "function use(b: Book) { return { b } }\nconst { b } = use(x)\nb.title  // <- target",
        "declare const b: Book\nconst c = { ...b, more: 1 }\nc.title  // <- target",
        "declare const b: Omit<Book, 'title'> & { title: number }\nb.title",
        "interface Brief extends Pick<Book, 'kind'> { title: number }",
        "function f(x: Book | Film) {\n if (x.kind === 'film') return x.title\n x.title }  // <- target",
        "function f(x: Book | Film) { switch (x.kind) {\n case 'book': return x.title  // <- target\n"
        " default: x.title } }",
        "const x: Book | Film = { kind: 'film', title: '' }",
        "declare function isBook(x: unknown): x is Book\nfunction f(x: unknown) { isBook(x) && x.title }  // <- target",
        "class A { set book(b: Book) {} }\nnew A().book = { title: '' }  // <- target",
        "interface All { b: Book; f: Film }\ndeclare function get<K extends keyof All>(k: K): All[K]\n"
        "get('b').title  // <- target\nget('f').title",
        "const t: { [K in keyof Film]: Book } = {\n kind: { title: '' } }  // <- target",
        "function f(b: Book) { (b as any).title }",
        "type A = B\ntype B = A\nclass C extends C {}\nlet a: A, c = { ...c }\na.title, c.title, new C().title",
    ],
)
def test_the_type_of_a_receiver_or_a_literal(check_references, code):
    check_references(SHOP + code)

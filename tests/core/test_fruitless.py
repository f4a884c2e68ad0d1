"""What is left of a budget goes to the code that may send."""

from fixtures import opened

SOURCE = """--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/pots")
def pots(): ...  # <- target
--- web/store.ts
const rows = [%s]
export class Store {
  total = 0
  count(n) { this.total = n }
  recount() { for (const a of rows) for (const b of rows) this.count(a + b) }
  get(path) { return fetch(path) }
  load(path) { this.recount(); return this.get(path) }
}
--- web/page.ts
import { Store } from "./store"
export function page() {
  const store = new Store()
  store.total = 1
  store.recount()
  store.lo$0ad("/api/pots")
}
"""


def test_a_function_that_used_up_one_call_s_budget_does_not_starve_the_next():
    with opened(SOURCE % ", ".join(map(str, range(100)))) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert {fixture.line_of(target.location) for target in answer.targets} == fixture.targets
        assert any("budget" in caveat for caveat in answer.caveats)

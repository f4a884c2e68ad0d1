-- Drives a second, whole Neovim by keystrokes, on copies of the examples. Run with `nvim --clean -l`.
local repository = vim.fn.fnamemodify(arg[0], ":p:h:h:h")
local scratch = vim.fn.tempname()
local shop = scratch .. "/bookshop"
local PATIENCE_MILLISECONDS = 120000

vim.fn.mkdir(scratch, "p")
for _, example in ipairs({ "bookshop", "pottery" }) do
  assert(vim.system({ "cp", "-R", repository .. "/examples/" .. example, scratch }):wait().code == 0)
end
local homes = {}
for _, name in ipairs({ "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME" }) do
  homes[name] = scratch .. "/" .. name
end
local with_plugin = "set runtimepath^=" .. vim.fn.fnameescape(repository .. "/editors/nvim")
local editor = vim.fn.jobstart(
  { vim.v.progpath, "--clean", "--embed", "--headless", "-n", "--cmd", with_plugin },
  { rpc = true, cwd = shop, env = homes }
)

local function lua(code, ...)
  return vim.rpcrequest(editor, "nvim_exec_lua", code, { ... })
end

local function keys(typed)
  vim.rpcrequest(editor, "nvim_input", typed)
end

--- Waits until the text that `code` returns has all the `wanted` parts.
local function expect(code, ...)
  local wanted, seen = { ... }, nil
  local came = vim.wait(PATIENCE_MILLISECONDS, function()
    seen = tostring(lua("return " .. code))
    return vim.iter(wanted):all(function(part)
      return seen:find(part, 1, true)
    end)
  end, 50)
  assert(came, ("expected %s in:\n%s"):format(vim.inspect(wanted), seen))
end

local LINE = "vim.api.nvim_get_current_line()"
local TEXT = "table.concat(vim.fn.getline(1, '$'), '\\n')"
local TOLD = "table.concat(told, '\\n')"
local DIAGNOSTICS = "vim.inspect(vim.diagnostic.get(vim.fn.bufnr('api/books.ts')))"

local function open(file, text)
  lua("vim.cmd('cclose | only'); vim.cmd.edit(...)", file)
  lua("vim.fn.cursor(1, 1); assert(vim.fn.search('\\\\V' .. ...) > 0)", text)
  expect("#vim.lsp.get_clients({ name = 'seamline', bufnr = 0 })", "1")
end

local function on_the_url()
  open("web/src/api/books.ts", "books/${id}")
end

lua("told = {}; vim.notify = function(message) table.insert(told, message) end")

local failed = false
local function scenario(name, steps)
  local passed, problem = pcall(steps)
  failed = failed or not passed
  io.write(passed and "ok    " or "FAIL  ", name, passed and "" or "\n" .. problem, "\n")
  io.flush()
end

scenario("a command says so when no server runs", function()
  keys(":Seamline routes<CR>")
  expect(TOLD, "not running")
end)

scenario("definition crosses the boundary", function()
  on_the_url()
  keys(":lua vim.lsp.buf.definition()<CR>")
  expect(LINE, "def remove_book(")
end)

scenario("the hover gives confidence and evidence", function()
  on_the_url()
  keys("K")
  expect("#vim.api.nvim_list_wins()", "2")
  keys("K")
  expect(TEXT, "remove_book", "Confidence: 0.97 (prior)", "http.ts:3", "main.py:5")
  keys("q")
  expect("#vim.api.nvim_list_wins()", "1")
end)

scenario("grh goes to the handler from a call of the project's own function", function()
  open("web/src/components/RemoveButton.tsx", "removeBook(")
  keys("grh")
  expect(LINE, "def remove_book(")
end)

scenario(":Seamline handler gives the reason for a refusal", function()
  open("web/src/api/books.ts", "interface")
  keys(":Seamline handler<CR>")
  expect(TOLD, "no handler: nothing here sends a request")
end)

scenario(":Seamline tables fills the quickfix list", function()
  on_the_url()
  keys(":Seamline tables<CR>")
  expect(TEXT, "writes table books", "reads table accounts", "(through a dependency)")
  keys("<CR>")
  expect(LINE, "class Book(")
end)

scenario(":Seamline trace runs from the component to the table", function()
  on_the_url()
  keys(":Seamline trace<CR>")
  expect(TEXT, "RemoveButton", "└─ DELETE /api/books/{book_id} → remove_book  0.97", "maps to table books")
  keys("/calls withdraw<CR><CR>")
  expect(LINE, "def withdraw(")
  keys(":Seamline trace orders<CR>")
  expect(TEXT, "Shelf", "POST /api/orders", "table orders")
end)

scenario(":Seamline routes offers those with the words", function()
  on_the_url()
  lua("vim.ui.select = function(items, _, choose) offered = #items; choose(items[1], 1) end")
  keys(":Seamline routes post api<CR>")
  expect(LINE, "def place_order(")
  expect("offered == 1", "true")
  keys(":Seamline! routes<CR>")
  expect(TEXT, "list_books", "remove_book", "place_order")
end)

scenario("a handler's code lens lists its callers", function()
  open("server/bookshop/routers/books.py", "remove_book")
  lua([[
    vim.ui.select = function(lenses, options, choose)
      choose(vim.iter(lenses):find(function(lens) return options.format_item(lens):find("1 caller") end))
    end
    vim.lsp.codelens.enable(true, { bufnr = 0 })
  ]])
  expect("vim.inspect(vim.lsp.codelens.get({ bufnr = 0 }))", "1 caller", "writes books")
  keys("grx")
  expect(TEXT, "await http.delete(", "web/src/api/books.ts:15")
end)

scenario("an unsaved edit of the route raises a diagnostic, and undo clears it", function()
  on_the_url()
  open("server/bookshop/routers/books.py", '{book_id}"')
  keys('f"i/cover<Esc>')
  expect(DIAGNOSTICS, "no-route")
  keys("u")
  expect(DIAGNOSTICS .. " == '{}'", "true")
end)

scenario("status, health and help", function()
  on_the_url()
  keys(":Seamline status<CR>")
  expect(TOLD, "ready, ", "requests: 3 exact")
  expect("vim.inspect(vim.fn.getcompletion('Seamline t', 'cmdline'))", '{ "tables", "trace" }')
  lua("vim.cmd('silent checkhealth seamline')")
  expect(TEXT, "OK seamline-lsp", "3 of 3 requests reach a handler")
  lua("vim.fn.system({ 'cp', '-R', ... }); vim.cmd.helptags(select(2, ...))", repository .. "/editors/nvim/doc", scratch .. "/doc")
  lua("vim.opt.runtimepath:prepend(...); vim.cmd.help(':Seamline-trace')", scratch)
  expect(LINE, ":Seamline trace")
end)

local function enter(folder)
  lua("vim.cmd('cclose | only'); vim.cmd.cd(...)", scratch .. "/" .. folder)
end

scenario("a rename of a route edits a subclass of the client", function()
  enter("pottery")
  open("server/config/urls.py", 'kilns"')
  lua("vim.ui.input = function(asked, answer) offered = asked.default; answer('ovens') end")
  keys("grn")
  expect(LINE, 'register("ovens"')
  expect("offered", "kilns")
  expect("vim.fn.getbufoneline('web/src/api/studio.ts', 4)", 'name = "ovens"')
end)

scenario(":Seamline routes takes a URL, and names the view's class", function()
  open("server/studio/views.py", "archive")
  keys(":Seamline! routes localhost:8000/api/glazes/7/archive/<CR>")
  expect(TEXT, "POST   /api/glazes/{pk}/archive/ → GlazeViewSet.archive")
end)

scenario(":Seamline evidence lists the way to each table", function()
  open("web/src/api/studio.ts", "start/")
  keys(":Seamline evidence<CR>")
  expect(TEXT, "POST /api/firings/{pk}/start/", "table studio_charge", "server/studio/firing.py:17")
end)

scenario("the server attaches to templates and GraphQL documents", function()
  vim.fn.writefile({ "{ kilns }" }, scratch .. "/pottery/web/kilns.graphql")
  vim.fn.writefile({ "{{ kilns }}" }, scratch .. "/pottery/server/mail.j2")
  open("web/kilns.graphql", "kilns")
  open("server/mail.j2", "kilns")
  open("server/studio/templates/studio/schedule.html", "schedule")
end)

scenario("health says why a workspace has no routes", function()
  vim.fn.mkdir(scratch .. "/unsupported")
  vim.fn.writefile({ "import cherrypy" }, scratch .. "/unsupported/main.py")
  enter("unsupported")
  open("main.py", "cherrypy")
  lua("vim.cmd('silent checkhealth seamline')")
  expect(TEXT, "WARNING " .. scratch .. "/unsupported: 1 files, 0 routes", "CherryPy")
end)

vim.rpcnotify(editor, "nvim_command", "qall!")
vim.fn.jobwait({ editor }, 10000)
os.exit(failed and 1 or 0)

--- The subcommands of `:Seamline`. Each gets the client, its words, and how to show a list to choose from.
local results = require("seamline.results")
local server = require("seamline.server")
local tree = require("seamline.tree")

local M = {}

local ACCESS = { read = "reads", write = "writes", ["read-write"] = "reads and writes", unknown = "uses" }
local DIRECTIONS = { "down", "up" }

local subcommands = {}

local function nothing(message, caveats)
  server.tell(table.concat({ message, unpack(caveats or {}) }, "\n"))
end

local function target_row(target)
  local grade = target.confidence > 0 and ("%.2f"):format(target.confidence) or "near miss"
  local text = ("%s %s → %s  %s"):format(target.method, target.route, server.name_of(target), grade)
  return { text = text, location = target.location }
end

function subcommands.handler(client, _, show)
  server.ask(client, "goToHandler", server.cursor(client), function(answer)
    if #answer.targets == 1 and show == results.select then
      results.jump(client, answer.targets[1].location)
      server.tell(target_row(answer.targets[1]).text)
    elseif #answer.targets > 0 then
      show(client, "handlers", vim.tbl_map(target_row, answer.targets), answer.caveats)
    elseif #answer.candidates > 0 then
      show(client, "found no handler: " .. answer.reason, vim.tbl_map(target_row, answer.candidates), answer.caveats)
    else
      nothing("no handler: " .. answer.reason, answer.caveats)
    end
  end)
end

local function show_tables(client, at)
  server.ask(client, "findTables", at, function(answer)
    if #answer.tables == 0 then
      return nothing("no table is reached from here", answer.caveats)
    end
    local rows = vim.tbl_map(function(found)
      local text = ("%s table %s  %.2f"):format(ACCESS[found.access], found.name, found.confidence)
      return { text = found.injected and text .. " (through a dependency)" or text, location = found.location }
    end, answer.tables)
    results.quickfix(client, "tables", rows, answer.caveats)
  end)
end

function subcommands.tables(client)
  show_tables(client, server.cursor(client))
end

function subcommands.routes(client, words, show)
  server.ask(client, "findRoutes", { query = table.concat(words, " ") }, function(answer)
    if #answer.routes == 0 then
      return nothing(answer.reason, answer.caveats)
    end
    local rows = vim.tbl_map(function(route)
      return { text = ("%-6s %s → %s"):format(route.method, route.path, server.name_of(route)), location = route.location }
    end, answer.routes)
    show(client, "routes", rows, answer.caveats)
  end)
end

function subcommands.evidence(client)
  server.ask(client, "evidence", server.cursor(client), function(answer)
    local rows = {}
    for _, claim in ipairs(answer.claims) do
      table.insert(rows, { text = claim.title })
      for _, step in ipairs(claim.evidence) do
        table.insert(rows, { text = "  " .. step.text, location = step.location })
      end
    end
    if #rows == 0 then
      return nothing("nothing is claimed here", answer.caveats)
    end
    results.quickfix(client, "evidence", rows, answer.caveats)
  end)
end

function subcommands.doctor(client)
  server.ask(client, "doctor", nil, function(report)
    local rows = { { text = server.coverage_line(report.coverage) } }
    for _, gap in ipairs(report.gaps) do
      table.insert(rows, { text = gap.message, location = server.present(gap.location) })
    end
    results.quickfix(client, "doctor", rows)
  end)
end

local function draw_trace(client, graphs)
  local caveats = {}
  for _, graph in ipairs(graphs) do
    for _, caveat in ipairs(graph.caveats or {}) do
      if not vim.list_contains(caveats, caveat) then
        table.insert(caveats, caveat)
      end
    end
  end
  local rows = tree.rows(graphs)
  if #rows == 0 then
    return nothing("nothing to trace here", caveats)
  end
  results.quickfix(client, "trace", rows, caveats)
end

local function show_trace(client, at, subject)
  local questions = {}
  if subject:find("/") then
    questions = { { "traceUrl", { url = subject } } }
  elseif subject ~= "" and not vim.list_contains(DIRECTIONS, subject) then
    questions = { { "traceTable", { name = subject } } }
  else
    for _, direction in ipairs(subject == "" and DIRECTIONS or { subject }) do
      table.insert(questions, { "trace", vim.tbl_extend("force", at, { direction = direction }) })
    end
  end
  local graphs, waiting = {}, #questions
  for index, question in ipairs(questions) do
    server.ask(client, question[1], question[2], function(graph)
      graphs[index], waiting = graph, waiting - 1
      if waiting == 0 then
        draw_trace(client, graphs)
      end
    end)
  end
end

function subcommands.trace(client, words)
  show_trace(client, server.cursor(client), table.concat(words, " "))
end

local function show_callers(client, at)
  server.ask(client, "callers", at, function(answer)
    if #answer.callers == 0 then
      return nothing("no request to this handler was found", answer.caveats)
    end
    local rows = vim.tbl_map(function(found)
      local source = vim.lsp.util.locations_to_items({ found.location }, client.offset_encoding)[1].text
      return { text = ("%s  %.2f"):format(vim.trim(source), found.confidence), location = found.location }
    end, answer.callers)
    results.quickfix(client, "callers (approximate)", rows, answer.caveats)
  end)
end

--- Runs the command of one of the server's code lenses.
function M.lens(command, context)
  local shows = { findTables = show_tables, showCallers = show_callers, showTrace = show_trace }
  local show, at = shows[command.command:match("%w+$")], command.arguments[1]
  show(vim.lsp.get_client_by_id(context.client_id), { textDocument = at.textDocument, position = at.position }, "")
end

function subcommands.status(client)
  server.ask(client, "status", nil, function(status)
    server.tell(table.concat(server.status_lines(status), "\n"))
  end)
end

local function names()
  local found = vim.tbl_keys(subcommands)
  table.sort(found)
  return found
end

function M.run(words, to_quickfix)
  local subcommand = subcommands[words[1] or "status"]
  if not subcommand then
    local message = ("no subcommand %s; there are %s"):format(words[1], table.concat(names(), ", "))
    return server.tell(message, vim.log.levels.WARN)
  end
  local client = server.client()
  if not client then
    return server.tell("the server is not running; see :checkhealth seamline", vim.log.levels.WARN)
  end
  subcommand(client, vim.list_slice(words, 2), to_quickfix and results.quickfix or results.select)
end

function M.complete(lead, line)
  local chosen = line:match("^%s*%S+%s+(%S+)%s")
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, not chosen and names() or chosen == "trace" and DIRECTIONS or {})
end

return M

--- Asking the server.
local M = {}

function M.tell(message, level)
  vim.notify("Seamline: " .. message, level or vim.log.levels.INFO)
end

--- The one for this buffer; in a buffer without one, such as the quickfix list, any.
---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ name = "seamline", bufnr = 0 })[1] or vim.lsp.get_clients({ name = "seamline" })[1]
end

function M.cursor(client)
  return vim.lsp.util.make_position_params(0, client.offset_encoding)
end

--- Calls back once the answer is there. The editor stays free meanwhile.
function M.ask(client, method, params, receive)
  client:request("seamline/" .. method, params or vim.empty_dict(), function(failure, answer)
    if failure then
      return M.tell(failure.message, vim.log.levels.ERROR)
    end
    receive(answer)
  end)
end

--- JSON's null is `vim.NIL` in some versions of Neovim, which is true.
function M.present(value)
  return value ~= vim.NIL and value or nil
end

--- A handler's or a node's, after its class.
function M.name_of(named)
  return M.present(named.container) and named.container .. "." .. named.name or named.name
end

function M.coverage_line(coverage)
  local ours = coverage.requests - coverage.external
  return ("%d routes, %d models; %d of %d requests reach a handler"):format(coverage.routes, coverage.models, coverage.resolved, ours)
end

function M.status_lines(status)
  local counts = {}
  for name, count in vim.spairs(status.requests) do
    table.insert(counts, ("%d %s"):format(count, name))
  end
  if status.state ~= "ready" then
    return { status.state }
  end
  local lines = { ("ready, %d files; requests: %s"):format(status.files, #counts > 0 and table.concat(counts, ", ") or "none") }
  for _, skipped in ipairs(status.skipped) do
    table.insert(lines, ("skipped %s: %s"):format(vim.fn.fnamemodify(vim.uri_to_fname(skipped.uri), ":."), skipped.reason))
  end
  return lines
end

return M

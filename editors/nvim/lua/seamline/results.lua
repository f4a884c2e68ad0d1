--- Showing rows, each `{ text, location }`, in the quickfix list or a picker.
local M = {}

local MAX_PADDING = 70

function M.place(location)
  return ("%s:%d"):format(vim.fn.fnamemodify(vim.uri_to_fname(location.uri), ":~:."), location.range.start.line + 1)
end

--- The text first and the places in a column after it, so that a tree keeps its shape.
local function lines_of(rows)
  local texts, width = {}, 0
  for index, row in ipairs(rows) do
    texts[index] = vim.fn.strtrans(row.text)
    width = row.location and math.max(width, vim.fn.strdisplaywidth(texts[index])) or width
  end
  for index, row in ipairs(rows) do
    if row.location then
      local padding = math.min(width, MAX_PADDING) - vim.fn.strdisplaywidth(texts[index])
      texts[index] = texts[index] .. (" "):rep(padding) .. "  " .. vim.fn.strtrans(M.place(row.location))
    end
  end
  return texts
end

function M.jump(client, location)
  vim.lsp.util.show_document(location, client.offset_encoding, { focus = true, reuse_win = true })
end

function M.quickfix(client, title, rows, caveats)
  rows = vim.list_slice(rows)
  for _, caveat in ipairs(caveats or {}) do
    table.insert(rows, { text = "note: " .. caveat })
  end
  local items = vim.tbl_map(function(row)
    local item = row.location and vim.lsp.util.locations_to_items({ row.location }, client.offset_encoding)[1]
    return vim.tbl_extend("force", item or {}, { text = row.text })
  end, rows)
  local lines = lines_of(rows)
  vim.fn.setqflist({}, " ", {
    title = "Seamline " .. title,
    items = items,
    quickfixtextfunc = function(wanted)
      -- :Cfilter and the like may have changed the list; the usual format then takes over.
      local is_ours = vim.fn.getqflist({ id = wanted.id, size = 0 }).size == #lines
      return is_ours and vim.list_slice(lines, wanted.start_idx, wanted.end_idx) or {}
    end,
  })
  vim.cmd("botright copen " .. math.min(math.max(#lines, 3), 14))
  vim.cmd([[
    syntax clear
    syntax match qfFileName /  \zs\S\+:\d\+$/
    syntax match Comment /[│├└─]\+\|\<0\.\d\d\>\|(as above)\|^note: .*/
    syntax match Statement /\<\(GET\|POST\|PUT\|PATCH\|DELETE\|HEAD\|OPTIONS\)\>/
    syntax match Type /\<table \zs\S\+/
    setlocal nowrap
  ]])
end

function M.select(client, title, rows, caveats)
  for _, caveat in ipairs(caveats or {}) do
    vim.notify("Seamline: " .. caveat, vim.log.levels.WARN)
  end
  vim.ui.select(lines_of(rows), { prompt = "Seamline " .. title, kind = "seamline" }, function(_, index)
    if index then
      M.jump(client, rows[index].location)
    end
  end)
end

return M

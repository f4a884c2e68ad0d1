-- The whole repository is the workspace: a nearer `package.json` would hide the other side of the boundary.
local function root_of(buffer)
  local file, cwd = vim.api.nvim_buf_get_name(buffer), vim.fn.getcwd()
  local is_in_cwd = cwd ~= vim.uv.os_homedir() and cwd ~= "/" and vim.fs.relpath(cwd, file)
  return vim.fs.root(buffer, { ".git", "seamline.toml" }) or (is_in_cwd and cwd) or nil
end

local function lens(...)
  require("seamline.commands").lens(...)
end

---@type vim.lsp.Config
return {
  cmd = { "seamline-lsp" },
  filetypes = {
    "typescript", "typescriptreact", "javascript", "javascriptreact", "vue", "svelte", "python", "java",
    "html", "htmlangular", "htmldjango", "jinja", "graphql",
  },
  root_dir = function(buffer, start)
    local root = root_of(buffer)
    if root then
      start(root)
    end
  end,
  on_attach = function(_, buffer)
    local is_taken = vim.api.nvim_buf_call(buffer, function()
      return vim.fn.maparg("grh", "n") ~= ""
    end)
    if not is_taken then
      vim.keymap.set("n", "grh", "<Cmd>Seamline handler<CR>", { buffer = buffer, desc = "Seamline: go to handler" })
    end
  end,
  -- Neovim wraps a line by its concealed link targets too, which leaves a Markdown hover in shreds.
  capabilities = { textDocument = { hover = { contentFormat = { "plaintext" } } } },
  commands = { ["seamline.findTables"] = lens, ["seamline.showCallers"] = lens, ["seamline.showTrace"] = lens },
  -- Neovim joins the results of all servers, so references within one language would be listed twice.
  settings = { seamline = { references = "crossLanguage" } },
}

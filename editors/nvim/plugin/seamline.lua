if vim.g.loaded_seamline then
  return
end
vim.g.loaded_seamline = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Seamline needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Seamline", function(typed)
  require("seamline.commands").run(typed.fargs, typed.bang)
end, {
  nargs = "*",
  bang = true,
  desc = "Follow a request to its handler and tables",
  complete = function(lead, line)
    return require("seamline.commands").complete(lead, line)
  end,
})

-- Neovim gives these templates no file type, and attaches servers by type.
for extension, filetype in pairs({ j2 = "jinja", jinja2 = "jinja", djhtml = "htmldjango" }) do
  vim.filetype.add({ pattern = { [".*%." .. extension] = { filetype, { priority = -1 } } } })
end

if vim.g.seamline_enable ~= false and vim.g.seamline_enable ~= 0 then
  vim.lsp.enable("seamline")
end

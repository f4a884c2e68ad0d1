--- `:checkhealth seamline`
local server = require("seamline.server")

local M = {}

local PATIENCE_MILLISECONDS = 10000

local function check_executable()
  local command = (vim.lsp.config.seamline or {}).cmd
  if type(command) ~= "table" then
    return vim.health.info("the server is started by a function of yours")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(command[1] .. " is not executable", { "Install the server: see :help seamline-install" })
  end
  local done = vim.system(vim.list_extend(vim.list_slice(command), { "--version" })):wait(PATIENCE_MILLISECONDS)
  if done.code ~= 0 then
    return vim.health.error(command[1] .. " --version failed: " .. (done.stderr or ""))
  end
  vim.health.ok(("%s (%s)"):format(vim.trim(done.stdout), vim.fn.exepath(command[1])))
end

local function check_client(client)
  local reply = client:request_sync("seamline/status", vim.empty_dict(), PATIENCE_MILLISECONDS)
  if not (reply and reply.result) then
    return vim.health.error(client.root_dir .. ": no answer", { "See " .. vim.lsp.log.get_filename() })
  end
  local lines = server.status_lines(reply.result)
  vim.health.ok(client.root_dir .. ": " .. lines[1])
  for _, line in ipairs(vim.list_slice(lines, 2)) do
    vim.health.warn(line)
  end
end

function M.check()
  vim.health.start("Server")
  check_executable()
  vim.health.start("Workspaces")
  local clients = vim.lsp.get_clients({ name = "seamline" })
  if #clients == 0 then
    vim.health.info("none: open a source file in a Git repository, or below the current folder")
  end
  for _, client in ipairs(clients) do
    check_client(client)
  end
end

return M

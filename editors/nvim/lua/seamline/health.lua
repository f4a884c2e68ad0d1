--- `:checkhealth seamline`
local results = require("seamline.results")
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

local function ask(client, method)
  local reply = client:request_sync("seamline/" .. method, vim.empty_dict(), PATIENCE_MILLISECONDS)
  return reply and reply.result
end

local function check_client(client)
  local status = ask(client, "status")
  if not status then
    return vim.health.error(client.root_dir .. ": no answer", { "See " .. vim.lsp.log.get_filename() })
  end
  local report = ask(client, "doctor")
  if not report then
    return vim.health.info(client.root_dir .. ": still being read; `:Seamline doctor` waits for it")
  end
  local verdict = report.coverage.routes > 0 and vim.health.ok or vim.health.warn
  verdict(("%s: %d files, %s"):format(client.root_dir, report.coverage.files, server.coverage_line(report.coverage)))
  for _, gap in ipairs(report.gaps) do
    local location = server.present(gap.location)
    vim.health.warn(gap.message .. (location and (" (%s)"):format(results.place(location)) or ""))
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

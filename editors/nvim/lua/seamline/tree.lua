--- A graph as the rows of an indented tree.
local server = require("seamline.server")

local M = {}

local VERBS = {
  call = "calls",
  dispatch = "dispatches to",
  inject = "depends on",
  event = "signals",
  ["maps-to"] = "maps to",
}

local function name_of(node)
  return node.kind == "table" and "table " .. node.name or server.name_of(node)
end

local function label_of(edge)
  local label = #edge.labels > 0 and table.concat(edge.labels, ", ") or VERBS[edge.kind] or edge.kind
  return edge.kind == "http" and label .. " →" or label
end

--- The graphs may overlap. Dependencies come after a function's own work, and a node is unfolded once.
function M.rows(graphs)
  local nodes, order, below, is_child, known = {}, {}, {}, {}, {}
  for _, graph in ipairs(graphs) do
    for _, node in ipairs(graph.nodes) do
      nodes[node.id], below[node.id] = node, {}
      table.insert(order, node.id)
    end
  end
  for _, injected in ipairs({ false, true }) do
    for _, graph in ipairs(graphs) do
      for _, edge in ipairs(graph.edges) do
        local key = table.concat({ edge.kind, edge.source, edge.target, server.present(edge.route) or "" }, "\0")
        if (edge.kind == "inject") == injected and not known[key] then
          known[key], is_child[edge.target] = true, true
          table.insert(below[edge.source], edge)
        end
      end
    end
  end

  local rows, unfolded = {}, {}
  local function unfold(id, indent)
    unfolded[id] = true
    for index, edge in ipairs(below[id]) do
      local node, is_last = nodes[edge.target], index == #below[id]
      local repeated = unfolded[node.id] and #below[node.id] > 0
      local fork = indent .. (is_last and "└─" or "├─")
      local text = ("%s %s %s  %.2f"):format(fork, label_of(edge), name_of(node), edge.confidence)
      table.insert(rows, { text = repeated and text .. " (as above)" or text, location = node.location })
      if not repeated then
        unfold(node.id, indent .. (is_last and "   " or "│  "))
      end
    end
  end
  -- The second pass finds the cycles that have no way in.
  for _, children_too in ipairs({ false, true }) do
    for _, id in ipairs(order) do
      if not unfolded[id] and (children_too or not is_child[id]) then
        table.insert(rows, { text = name_of(nodes[id]), location = nodes[id].location })
        unfold(id, "")
      end
    end
  end
  return rows
end

return M

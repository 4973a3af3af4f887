-- Uses a model as a person would, and prints what Neovim then shows.

local function await(find)
  assert(vim.wait(30000, function() return find() ~= nil end, 10), "it never came")
  return find()
end

local function diagnostic(code)
  return await(function()
    return vim.iter(vim.diagnostic.get(0)):find(function(found) return found.code == code end)
  end)
end

local function text_of(found)
  return vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
await(function() return vim.lsp.codelens.get({ bufnr = 0 })[1] end)
vim.cmd.normal("gggrx")
local violation = diagnostic("assertion")
local seen = { violation = text_of(violation), first_step = violation.user_data.lsp.relatedInformation[1].message }

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "init { /* 😀 在庫 */ sold = seats }" })
seen.error = text_of(diagnostic("undeclared_name"))
vim.cmd.normal("G$b")
vim.lsp.buf.definition()
await(function() return vim.fn.line(".") < vim.fn.line("$") or nil end)
seen.definition = vim.api.nvim_get_current_line()
io.stdout:write(vim.json.encode(seen))

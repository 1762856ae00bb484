-- For Neovim 0.11 or later. Copy this into init.lua.
vim.lsp.config('audit', {
  cmd = { 'audit', 'lsp' },
  root_markers = { '.audit', '.git' },
  commands = {
    -- Without this, the server offers three stock reasons.
    ['audit.accept'] = function(command, context)
      vim.ui.input({ prompt = 'Why accept this finding? ' }, function(reason)
        if reason and reason ~= '' then
          command.arguments[1].reason = reason
          vim.lsp.get_client_by_id(context.client_id):request('workspace/executeCommand', command)
        end
      end)
    end,
  },
})
vim.lsp.enable('audit')

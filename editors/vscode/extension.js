// @ts-check
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * Adds the reason to an acceptance, since the protocol has no way to ask for text.
 * @type {import("vscode-languageclient").ExecuteCommandMiddleware["executeCommand"]}
 */
async function executeCommand(command, args, next) {
  if (command !== "audit.accept") {
    return next(command, args);
  }
  const reason = await vscode.window.showInputBox({ prompt: "Why accept this finding?" });
  return reason ? next(command, [{ ...args[0], reason }]) : undefined;
}

/** @returns {Promise<void>} */
exports.activate = () => {
  const command = vscode.workspace.getConfiguration("audit").get("path", "audit");
  const options = { documentSelector: [{ scheme: "file" }], middleware: { executeCommand } };
  client = new LanguageClient("audit", "audit", { command, args: ["lsp"] }, options);
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();

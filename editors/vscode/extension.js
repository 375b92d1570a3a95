/* global require, exports */
// Starts `interlace lsp`, which does all of the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  // The client starts it in the first folder, so a relative path begins there.
  const command = workspace.getConfiguration("interlace").get("executable");
  // By name, since other extensions give these files languages of their own.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{sql,yaml,yml}" }];
  client = new LanguageClient(
    "interlace",
    "Interlace",
    { command, args: ["lsp"] },
    { documentSelector },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();

// Connects VS Code to `reedc lsp`.

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** Starts the server when the first Reed file opens. */
export async function activate(): Promise<void> {
  const command: string = workspace.getConfiguration("reed").get("compiler", "reedc");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "reed" }));
  client = new LanguageClient("reed", "Reed", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

/** Stops the server. */
export async function deactivate(): Promise<void> {
  await client?.stop();
}

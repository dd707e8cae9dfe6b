// Starts `hetscope debug --dap` for VS Code. All the work is the adapter's.
const vscode = require("vscode");

function createDebugAdapterDescriptor() {
  const path = vscode.workspace.getConfiguration("hetscope").get("path");
  return new vscode.DebugAdapterExecutable(path, ["debug", "--dap"]);
}

async function selectWorkItem() {
  const text = await vscode.window.showInputBox({
    prompt: "The work-item's global id",
    placeHolder: "X,Y,Z",
    validateInput: (typed) =>
      /^\s*\d+(\s*,\s*\d+){0,2}\s*$/.test(typed) ? null : "One to three numbers, with commas",
  });
  if (!text) return;
  const [x, y = 0, z = 0] = text.split(",").map(Number);
  await vscode.debug.activeDebugSession?.customRequest("selectWorkItem", { x, y, z });
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("hetscope", { createDebugAdapterDescriptor }),
    vscode.commands.registerCommand("hetscope.selectWorkItem", selectWorkItem),
  );
};

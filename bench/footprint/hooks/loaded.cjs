// Logs every file that Node loads. It uses the inspector, which reports both ES modules and CommonJS in every Node version.
const { appendFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const Module = require("node:module");
const { fileURLToPath } = require("node:url");

const log = (path) => appendFileSync(`${process.env.MCPFINE_IMPORT_LOG}/${process.pid}`, `0\t-1\t${path}\n`);

const session = new Session();
session.connect();
session.on("Debugger.scriptParsed", ({ params: { url } }) => {
  if (url.startsWith("file:")) log(fileURLToPath(url));
  else if (url && !url.startsWith("node:")) log(url);
});
session.post("Debugger.enable");
session.post("Debugger.setSkipAllPauses", { skip: true });

// JSON files and native addons are not scripts, so the inspector does not report them.
for (const ending of [".json", ".node"]) {
  const load = Module._extensions[ending];
  Module._extensions[ending] = (module, path) => {
    log(path);
    return load(module, path);
  };
}

// Responds to mcpfine's queries about the heap of this process or worker thread.
// Queries and responses are exchanged through files, which works with every launcher and OS.
const fs = require("node:fs");
const { join } = require("node:path");
const { isMainThread, isInternalThread, threadId } = require("node:worker_threads");

const folder = process.env.MCPFINE_HEAP;
const id = isMainThread ? process.pid : `${process.pid}-${threadId}`;
const isNode = !process.versions.bun && !process.versions.deno;

let collect;

function liveBytes(v8) {
  if (!collect) {
    v8.setFlagsFromString("--expose-gc");
    collect = require("node:vm").runInNewContext("gc");
  }
  collect();
  collect(); // the second GC frees what the finalizers of the first one released
  const data = v8.getHeapSpaceStatistics().filter((space) => !/code|trusted/.test(space.space_name));
  return data.reduce((sum, space) => sum + space.space_used_size, process.memoryUsage().external);
}

// Writes the source of every loaded script. mcpfine shows only the names that occur in it.
function writeSource(file) {
  if (!process.features.inspector) return;
  const session = new (require("node:inspector").Session)();
  const scripts = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => params.url && scripts.push(params.scriptId));
  session.post("Debugger.enable");
  for (const scriptId of scripts) {
    session.post("Debugger.getScriptSource", { scriptId }, (_, result) => fs.writeFileSync(file, `${result?.scriptSource}\n`));
  }
  session.disconnect();
}

// mcpfine has already opened an empty file for the response. Unlink it before writing, so that no snapshot can be left on disk.
function answer(question) {
  const v8 = require("node:v8");
  const path = join(folder, `${id}.${question}`);
  if (!fs.existsSync(path)) return;
  const file = fs.openSync(path, "r+");
  const canDelete = process.platform !== "win32";
  if (canDelete) fs.unlinkSync(path);
  if (question.startsWith("size")) {
    fs.writeFileSync(file, String(liveBytes(v8)));
  } else if (question.startsWith("source")) {
    writeSource(file);
  } else if (question.startsWith("snapshot")) {
    v8.writeHeapSnapshot(canDelete ? `/dev/fd/${file}` : path);
  }
  fs.closeSync(file);
  fs.writeFileSync(`${path}.done`, "");
}

function serve() {
  fs.writeFileSync(join(folder, `${id}.Node`), "");
  // Keep the young generation from growing. Its garbage would otherwise look like a leak in process memory.
  require("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
  let answered = "";
  const poll = () => {
    const question = fs.existsSync(join(folder, "question")) ? fs.readFileSync(join(folder, "question"), "utf8") : "";
    if (question.endsWith("?") && question !== answered) {
      answered = question;
      answer(question.slice(0, -1));
    }
  };
  setInterval(quietly(poll), 10).unref();
}

// Wraps step to ignore errors. An error in the hook, such as running out of file descriptors, must not crash the server.
function quietly(step) {
  return () => {
    try {
      step();
    } catch {}
  };
}

if (isNode && folder && !isInternalThread) {
  process.on("worker", (worker) => {
    const file = join(folder, `${process.pid}-${worker.threadId}.Node`);
    worker.once("exit", quietly(() => fs.unlinkSync(file)));
  });
  // A process or worker that starts after the first query may belong to a single call, so it registers only after one second.
  if (fs.existsSync(join(folder, "question"))) setTimeout(quietly(serve), 1000).unref();
  else quietly(serve)();
}

// Traces a Node process. With MCPFINE_SURVEY set, it logs every import. Otherwise it runs V8's profiler.
// It writes a report when mcpfine asks for it or when the process exits.
const startedAt = process.hrtime();
const fs = require("node:fs");
const Module = require("node:module");

const folder = process.env.MCPFINE_TRACE;
const isLauncher = /[\\/](npm|npx|pnpm|pnpx|yarn|corepack)(-cli)?(\.[cm]?js)?$/.test(process.argv[1] ?? "");
const isAnotherThread = process.env.MCPFINE_TRACED === String(process.pid);

const milliseconds = ([seconds, nanoseconds]) => seconds * 1e3 + nanoseconds / 1e6;
const now = () => milliseconds(process.hrtime());

// Records a span for each require call, with the file that it loaded unless the file was already cached.
function timeRequires() {
  const spans = [];
  const open = [];
  const { _load: load, prototype } = Module;
  const loadFile = prototype.load;
  Module._load = function (...args) {
    const span = { from: now() };
    spans.push(span);
    open.push(span);
    try {
      return load.apply(this, args);
    } finally {
      open.pop().to = now();
    }
  };
  prototype.load = function (file) {
    if (open.length > 0) open.at(-1).file = file;
    return loadFile.call(this, file);
  };
  return spans;
}

function profile() {
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.setSamplingInterval", { interval: process.env.MCPFINE_CALLS ? 500 : 1000 });
  session.post("Profiler.start");
  const spans = timeRequires();
  return (report) => {
    report.spans = spans;
    report.stopped = now();
    session.post("Profiler.stop", (_, result) => (report.profile = result.profile));
  };
}

function logImports() {
  const log = `${folder}/${process.pid}.imports`;
  const note = (entry) => fs.appendFileSync(log, `${JSON.stringify(entry)}\n`);
  const load = Module._load;
  Module._load = function (specifier, parent, ...rest) {
    try {
      if (parent?.filename) note({ from: parent.filename, specifier, to: Module._resolveFilename(specifier, parent) });
    } catch {
      // Ignore the error. The real load below throws it where the server expects it.
    }
    return load.call(this, specifier, parent, ...rest);
  };
  if (Module.registerHooks) {
    Module.registerHooks({
      resolve(specifier, context, next) {
        const found = next(specifier, context);
        const isImport = !Array.from(context.conditions ?? []).includes("require");
        if (isImport) note({ from: context.parentURL, specifier, to: found.url, module: true });
        return found;
      },
    });
  } else {
    Module.register?.(require("node:url").pathToFileURL(`${__dirname}/resolve.mjs`), { data: log });
  }
  return () => {};
}

function entry() {
  try {
    return require.resolve(process.argv[1]);
  } catch {
    return ""; // There is no entry file, as with node -e.
  }
}

function watch() {
  process.env.MCPFINE_TRACED = String(process.pid);
  const argv = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const report = { runtime: "node", version: process.versions.node, argv, dir: process.cwd(), started: milliseconds(startedAt) };
  report.flags = process.execArgv;
  // A regular stat of a pipe leaves its result in a buffer that realpath reads, and Node then stops following symlinks.
  // A bigint stat uses a separate buffer.
  report.stdin = String(fs.fstatSync(0, { bigint: true }).ino);
  const complete = process.env.MCPFINE_SURVEY ? logImports() : profile();
  const path = `${folder}/${process.pid}`;
  fs.writeFileSync(`${path}.started`, "");

  const write = () => {
    clearInterval(poll);
    process.off("exit", write);
    complete(report);
    report.entry = entry();
    report.epoch = performance.timeOrigin + performance.now() - now();
    report.ended = now();
    fs.writeFileSync(`${path}.started`, JSON.stringify(report));
    fs.renameSync(`${path}.started`, `${path}.json`);
  };
  const poll = setInterval(() => fs.existsSync(`${folder}/stop`) && write(), 25).unref();
  process.on("exit", write);
  report.ready = now();
}

if (folder && !isLauncher && !isAnotherThread) watch();

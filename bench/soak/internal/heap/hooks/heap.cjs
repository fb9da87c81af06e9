// Answers mcpfine's questions about this process's heap. They come through files, which every launcher and system allows.
const fs = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const folder = process.env.MCPFINE_HEAP;
const isNode = !process.versions.bun && !process.versions.deno;

let collect;

function liveBytes(v8) {
  if (!collect) {
    v8.setFlagsFromString("--expose-gc");
    collect = require("node:vm").runInNewContext("gc");
  }
  collect();
  collect(); // which takes what the finalizers of the first have let go
  const data = v8.getHeapSpaceStatistics().filter((space) => !/code|trusted/.test(space.space_name));
  return data.reduce((sum, space) => sum + space.space_used_size, process.memoryUsage().external);
}

function answer(question) {
  const v8 = require("node:v8");
  const draft = join(folder, `${process.pid}.draft`);
  if (question.startsWith("size")) {
    fs.writeFileSync(draft, String(liveBytes(v8)));
  } else {
    v8.writeHeapSnapshot(draft);
  }
  fs.renameSync(draft, join(folder, `${process.pid}.${question}`));
}

// A process that starts after the first question is a call's own child, and is left alone.
if (isNode && isMainThread && !fs.existsSync(join(folder, "question"))) {
  fs.writeFileSync(join(folder, `${process.pid}.Node`), "");
  // Young garbage would otherwise take ever more memory, and look like a leak from outside.
  require("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
  let answered = "";
  setInterval(() => {
    const question = fs.existsSync(join(folder, "question")) ? fs.readFileSync(join(folder, "question"), "utf8") : "";
    if (question.endsWith("?") && question !== answered) {
      answered = question;
      answer(question.slice(0, -1));
    }
  }, 10).unref();
}

// Logs ES module imports on Node versions that run loader hooks in a separate thread.
import { appendFileSync } from "node:fs";

let log;

export function initialize(path) {
  log = path;
}

export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  appendFileSync(log, `${JSON.stringify({ from: context.parentURL, specifier, to: found.url, module: true })}\n`);
  return found;
}

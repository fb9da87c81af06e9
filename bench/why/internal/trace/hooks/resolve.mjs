// Logs the imports of ES modules, on a Node that runs loader hooks in a thread of their own.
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

#!/usr/bin/env node
// Runs the mcpfine binary that npm installed for this platform.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

function findProgram() {
  const name = `mcpfine-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/mcpfine${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`mcpfine: the package ${name} is not installed; install it, or reinstall mcpfine without --omit=optional`);
    return process.exit(2);
  }
}

// npx puts its own arguments in these variables. A server that is started with npx would inherit them and run the wrong package.
for (const name of ["npm_config_package", "npm_config_call"]) delete process.env[name];

const program = findProgram();
const args = process.argv.slice(2);
if (process.execve && process.platform !== "win32") process.execve(program, [program, ...args], process.env);

// Without execve, Node stays running as the parent. The title lets mcpfine recognize it as a launcher in a server's process tree.
process.title = "mcpfine";
const child = spawn(program, args, { stdio: "inherit" });
// Windows sends Ctrl-C to both processes, and forwarding it would kill the child before it has cleaned up.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => {
  console.error(`mcpfine: ${error.message}`);
  process.exit(2);
});
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));

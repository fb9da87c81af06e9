#!/usr/bin/env node
// Starts the mcpfine that npm has installed for this platform, and stays out of its way.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

function findProgram() {
  const holder = `mcpfine-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${holder}/bin/mcpfine${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`mcpfine: the package ${holder} is not installed; install it too, or mcpfine again without --omit=optional`);
    return process.exit(2);
  }
}

// npx says in these what it was asked to run, and a server's own npx would take them for its orders.
for (const name of ["npm_config_package", "npm_config_call"]) delete process.env[name];

const program = findProgram();
const args = process.argv.slice(2);
if (process.execve && process.platform !== "win32") process.execve(program, [program, ...args], process.env);

// An older Node has to wait. By this name, mcpfine knows it for a launcher wherever it meets it in a server's tree.
process.title = "mcpfine";
const child = spawn(program, args, { stdio: "inherit" });
// Windows gives Ctrl-C to both, and a signal from here would kill the child before it has cleared up.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => {
  console.error(`mcpfine: ${error.message}`);
  process.exit(2);
});
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));

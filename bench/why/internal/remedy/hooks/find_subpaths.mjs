// Finds public subpaths of a package, such as date-fns/addDays, that export the very same values as its main module.
// The request is a JSON file with a list of imports. For each import, the output maps every name to its subpath, or is empty.
import fs from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(`${process.cwd()}/`);
const letters = (name) => name.toLowerCase().replace(/\.[cm]?js$|[-_]/g, "");

// Returns the subpaths that are named like an export.
function subpathsNamed(name, folder) {
  const { exports, sideEffects } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
  if (sideEffects !== false) return []; // The main module may configure the others.
  const hyphenated = name.replace(/\B[A-Z]/g, "-$&").toLowerCase();
  if (!exports) return [`/${name}.js`, `/${hyphenated}.js`];
  return Object.keys(exports)
    .filter((key) => key.startsWith("./"))
    .flatMap((key) => [key.replace("*", name), key.replace("*", hyphenated), key.replace("*", `${name}.js`)])
    .filter((key) => letters(key.split("/").at(-1)) === letters(name))
    .map((key) => key.slice(1))
    .sort((a, b) => a.length - b.length);
}

async function findSubpaths({ specifier, folder, names, isRequire }) {
  const load = async (module) => (isRequire ? require(module) : import(module));
  if (names.every((name) => subpathsNamed(name, folder).length === 0)) return {};
  const main = await load(specifier).catch(() => ({}));
  const found = {};
  for (const name of names.filter((each) => each in main)) { // The other names are types.
    for (const subpath of subpathsNamed(name, folder)) {
      const module = await load(specifier + subpath).catch(() => undefined);
      const exported = [name, "default", "*"].find((key) => (key === "*" ? module : module?.[key]) === main[name]);
      if (module && exported) found[name] ??= { specifier: specifier + subpath, exported };
    }
    if (!found[name]) return {};
  }
  return found;
}

const answers = [];
for (const question of JSON.parse(fs.readFileSync(process.argv[1], "utf8"))) answers.push(await findSubpaths(question));
process.stdout.write(`\n${JSON.stringify(answers)}\n`, () => process.exit(0));

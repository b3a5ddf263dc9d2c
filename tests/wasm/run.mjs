// @ts-check
// Runs the checks in the module that the argument names. Its one import is a way to print.
import { readFileSync } from "node:fs";

/**
 * @param {number} text
 * @param {number} length
 * @returns {void}
 */
function print(text, length) {
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  console.log(new TextDecoder().decode(new Uint8Array(memory.buffer, text >>> 0, length)));
}

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const instance = new WebAssembly.Instance(module, { host: { print } });
/** @type {() => void} */ (instance.exports.check)();

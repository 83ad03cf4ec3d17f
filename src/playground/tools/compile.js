// Compiles the crate to WebAssembly.

import { spawnSync } from "node:child_process";
import { join } from "node:path";

import { root, targetFolder } from "./folders.js";

const TARGET = "wasm32-unknown-unknown";
const STACK_BYTES = 8 * 2 ** 20;
/** The browser refuses more than this, whatever the module asks. It also keeps addresses positive in JavaScript. */
const MOST_BYTES = 2 ** 31;

/**
 * @param {boolean} isQuick whether to build soon, and not to run fast
 * @returns {string} the path of the module
 */
export function compile(isQuick) {
  const cargo = spawnSync(
    "cargo",
    [
      ...["rustc", "--locked", "--lib", "--crate-type=cdylib", "--no-default-features", "--features=playground"],
      ...[`--target=${TARGET}`, `--target-dir=${targetFolder}`, `--profile=${isQuick ? "dev" : "web"}`],
      `--config=target.${TARGET}.rustflags=["-Ctarget-feature=+simd128"]`,
      ...["--", `-Clink-arg=-zstack-size=${STACK_BYTES}`, `-Clink-arg=--max-memory=${MOST_BYTES}`],
    ],
    { cwd: root, stdio: "inherit" },
  );
  if (cargo.status !== 0) {
    console.error(`The module was not built. It needs Rust, and its target: rustup target add ${TARGET}`);
    process.exit(1);
  }
  return join(targetFolder, TARGET, isQuick ? "debug" : "web", "puzc.wasm");
}

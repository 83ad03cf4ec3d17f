// Where the sources are, and where the site is built.

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
/** Apart from the native build, which may use another compiler. */
export const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "playground");
export const siteFolder = join(targetFolder, "site");

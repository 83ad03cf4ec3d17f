// Serves the built site: `node serve.js [PORT]`.

import { siteFolder } from "./folders.js";
import { serve } from "./server.js";

const port = process.argv[2] ?? "8000";
try {
  const { address } = await serve(siteFolder, Number(port));
  console.log(`The playground is at ${address} (Ctrl-C stops)`);
} catch (error) {
  console.error(`Cannot serve on port ${port}: ${error}`);
  process.exitCode = 1;
}

// Bundles the page into dist (`build COMPILER`), or serves that folder to this machine (`serve PORT`).
import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { build, context } from "esbuild";

const DIST = join(import.meta.dirname, "dist");

async function bundle(compiler: string): Promise<void> {
  await rm(DIST, { recursive: true, force: true });
  await build({
    absWorkingDir: join(import.meta.dirname, "src"),
    entryPoints: ["index.html", "style.css", "main.ts", "compiler-worker.ts", "program-worker.ts"],
    loader: { ".html": "copy", ".reed": "text" },
    bundle: true,
    minify: true,
    format: "esm",
    outdir: DIST,
  });
  await copyFile(compiler, join(DIST, "compiler.wasm"));
}

/** Port 0 stands for any free one. */
export async function serve(port: number): Promise<{ url: string; close(): Promise<void> }> {
  const server = await context({});
  const address = await server.serve({ servedir: DIST, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${address.port}/`, close: () => server.dispose() };
}

if (import.meta.main) {
  const [action, argument] = process.argv.slice(2);
  if (action === "build") await bundle(argument);
  else console.log(`The playground is at ${(await serve(Number(argument))).url}`);
}

// The page's handle on the compiler's worker.
import { type Answer, breakdown, type Request } from "./protocol.ts";

const worker = new Worker("compiler-worker.js", { type: "module" });
const unloadable = new Promise<Answer>((resolve) => {
  worker.addEventListener("error", () => resolve(breakdown("the compiler could not be loaded")));
});
let queue: Promise<unknown> = Promise.resolve();

/** Requests take turns. One that is no longer `wanted` before or after its turn gives no answer. */
export function compile(request: Request, wanted: () => boolean): Promise<Answer | undefined> {
  const turn = queue.then(async () => {
    if (!wanted()) return undefined;
    const reply = new Promise<Answer>((resolve) => {
      worker.addEventListener("message", ({ data }) => resolve(data), { once: true });
    });
    worker.postMessage(request, []);
    const answer = await Promise.race([reply, unloadable]);
    return wanted() ? answer : undefined;
  });
  queue = turn;
  return turn;
}

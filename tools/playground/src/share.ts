// A program and its settings as the fragment of a link, which a browser sends to no server.

const FIELDS = ["source", "mode", "backend", "stdin"] as const;
export type Shared = Record<(typeof FIELDS)[number], string>;

export async function toFragment(shared: Shared): Promise<string> {
  const packed = new Blob([JSON.stringify(shared)]).stream().pipeThrough(new CompressionStream("deflate"));
  return (await new Response(packed).bytes()).toBase64({ alphabet: "base64url", omitPadding: true });
}

/** Gives nothing for a fragment that is damaged. */
export async function fromFragment(fragment: string): Promise<Shared | undefined> {
  try {
    const packed = new Blob([Uint8Array.fromBase64(fragment, { alphabet: "base64url" })]).stream();
    const shared = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).json();
    return FIELDS.every((field) => typeof shared[field] === "string") ? shared : undefined;
  } catch {
    return undefined;
  }
}

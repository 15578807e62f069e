// Bytes as text, and compressed.

/** One character for each byte. */
export function packed(bytes: Uint8Array): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += 8192) pieces.push(String.fromCharCode(...bytes.subarray(at, at + 8192)));
  return pieces.join("");
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** Reads what `bundle.js` has written: the number of bytes, a space, and two letters for each 13 bits. */
export function fromBase91(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Number.parseInt(text, 10));
  const digit = (code: number) => (code === 126 ? 60 : code) - 35;
  let [bits, count, filled] = [0, 0, 0];
  for (let at = text.indexOf(" ") + 1; at < text.length; at += 2) {
    bits |= (digit(text.charCodeAt(at)) + 91 * digit(text.charCodeAt(at + 1))) << count;
    for (count += 13; count >= 8; count -= 8, bits >>= 8) bytes[filled++] = bits;
  }
  return bytes;
}

export async function compressed(text: string): Promise<Uint8Array> {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Fails as soon as there are more than `limit` bytes. */
export function expanded(bytes: Uint8Array<ArrayBuffer>, limit = Infinity): Response {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > limit) output.error(new Error("too large"));
      else output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream.pipeThrough(counter));
}

// Puts the library that its argument names, the scripts and the style sheets into one file.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const OUTPUT = "../../target/rollbook.html";

function bundled(entry) {
  const options = { entryPoints: [entry], bundle: true, minify: true, write: false, target: "es2022" };
  return buildSync(options).outputFiles[0].text;
}

/** Two letters for each 13 bits, which is shorter than base 64. `app/engine/bytes.ts` reads it. */
function base91(bytes) {
  const letters = [];
  let [bits, count] = [0, 0];
  const write = () => letters.push(35 + ((bits & 8191) % 91), 35 + Math.floor((bits & 8191) / 91));
  for (const byte of bytes) {
    bits |= byte << count;
    count += 8;
    if (count >= 13) {
      write();
      bits >>= 13;
      count -= 13;
    }
  }
  if (count > 0) write();
  // A `<` could end the script that holds it.
  return Buffer.from(letters).toString("latin1").replaceAll("<", "~");
}

const script = bundled("app/main.ts");
const library = readFileSync(process.argv[2]);
const zipped = gzipSync(library, { level: 9, memLevel: 9 });
const parts = {
  script,
  hash: `sha256-${createHash("sha256").update(script).digest("base64")}`,
  worker: bundled("app/engine/worker.ts"),
  style: bundled("style/page.css"),
  library: `${zipped.length} ${base91(zipped)}`,
  campaign: JSON.stringify({ procedure: readFileSync("../../tables/opening.txt", "utf8").trim() }),
};
const page = readFileSync("page.html", "utf8").replace(/\$(\w+)/g, (_, name) => parts[name]);
writeFileSync(OUTPUT, page);
console.log(`Wrote target/rollbook.html, ${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB`);

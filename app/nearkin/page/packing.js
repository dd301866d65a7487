// How a query's text goes into an address: as it is (`q`), compressed (`packed`), or as the digest of a text
// that only this tab has (`held`). Compression is asynchronous, so a long text is held until it has been packed.

const LONGEST_PLAIN = 2000;
const LONGEST_PACKED = 32_000;
const HELD = "nearkin held query";
const MOST_RECENT = 8;

/** The latest long texts, each as `{text, held, packed}`. */
let recent = [];

/** The address parameters that stand for the text. */
export function paramsOf(text) {
  if (!isLong(text)) return { q: text };
  const { packed, held } = entryOf(text);
  return packed ? { packed } : { held };
}

/** The text that the parameters stand for, or undefined if this tab does not have it. */
export function textOf({ packed, held }) {
  const matches = (entry) => (packed ? entry?.packed === packed : entry?.held === held);
  return (recent.find(matches) ?? [JSON.parse(sessionStorage.getItem(HELD))].find(matches))?.text;
}

/** Resolves to true if `paramsOf(text)` has changed to a form that works in any browser. */
export async function pack(text) {
  if (!isLong(text)) return false;
  const entry = entryOf(text);
  if (entry.packed !== undefined) return false;
  entry.packed = null;
  hold(entry);
  const bytes = new Uint8Array(await through(new CompressionStream("deflate"), text).arrayBuffer());
  if ((bytes.length * 4) / 3 > LONGEST_PACKED) return false;
  const base64 = btoa(String.fromCharCode(...bytes));
  entry.packed = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return true;
}

/** Makes a packed text known to `textOf`. One that was cut short on its way fails its checksum, and stays unknown. */
export async function unpack(packed) {
  if (!packed || packed.length > LONGEST_PACKED || textOf({ packed })) return;
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    entryOf(await through(new DecompressionStream("deflate"), bytes).text()).packed = packed;
  } catch {
    // The view says that the address has lost its text.
  }
}

export function forgetTexts() {
  recent = [];
  sessionStorage.removeItem(HELD);
}

function isLong(text = "") {
  return text?.length > LONGEST_PLAIN || String(new URLSearchParams({ q: text })).length > LONGEST_PLAIN;
}

function entryOf(text) {
  const entry = recent.find((each) => each.text === text) ?? { text, held: digest(text) };
  recent = [entry, ...recent.filter((each) => each !== entry)].slice(0, MOST_RECENT);
  return entry;
}

/** Lets a text that is too long to pack survive a reload. */
function hold({ text, held }) {
  try {
    sessionStorage.setItem(HELD, JSON.stringify({ text, held }));
  } catch {
    // It is past the storage's quota, and lasts only until the reload.
  }
}

function through(transform, content) {
  return new Response(new Blob([content]).stream().pipeThrough(transform));
}

/** The length and the 32-bit FNV-1a hash. */
function digest(text) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(36)}`;
}

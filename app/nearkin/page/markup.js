// HTML in a stored text, as the plain text that it reads as. Help desks keep their answers in HTML.
// The result is only ever shown as text, so a mistake here can garble a document but cannot run it.

const BLOCKS = "p|div|h[1-6]|ul|ol|dl|dt|dd|table|tr|pre|blockquote|section|article|header|footer|figure|hr|center";
const PARAGRAPH = /^(p|h\d|ul|ol|table|pre|blockquote|hr)$/;
const HIDDEN = /^(head|script|style|title)$/;
const OTHERS =
  "a|b|i|u|s|em|strong|span|font|code|tt|kbd|sub|sup|small|big|mark|strike|del|ins|abbr|cite|img|br|li|td|th|thead|" +
  "tbody|tfoot|caption|col|colgroup|figcaption|html|body|head|meta|link|title|script|style|o:p";
// Only known elements count, so that <Enter>, <name@example.com> and List<String> stay.
const TAG = new RegExp(`<(/?)(${BLOCKS}|${OTHERS})((?:\\s[^<>]*)?)/?>|<!--[^<>]*-->|<!doctype[^<>]*>`, "gi");
// A tag in the middle of a sentence, such as <div> or <script>, is more likely to be talk about HTML.
const SIGNS_OF_HTML = [
  new RegExp(`^\\s*<(?:${BLOCKS}|${OTHERS}|!doctype)[\\s/>][^]*</`, "i"),
  /<\/(?:p|li|a|b|i|u|em|strong|span|font)>/i,
  /\S<(?:br\s?\/?|div)>|<br\s?\/?>\S|\S&(?:nbsp|quot|#\d+);/i,
];
const BLOCK = new RegExp(`^(${BLOCKS}|li)$`);

const LATIN_1 =
  "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro " +
  "para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil " +
  "Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave " +
  "Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml " +
  "igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute " +
  "thorn yuml";
const PUNCTUATION =
  "amp& lt< gt> quot\" apos' ndash– mdash— lsquo‘ rsquo’ sbquo‚ ldquo“ rdquo” bdquo„ hellip… bull• euro€ trade™ " +
  "larr← rarr→ minus− ScaronŠ scaronš OEligŒ oeligœ";
const ENTITIES = new Map([
  ...LATIN_1.split(" ").map((name, index) => [name, String.fromCharCode(0xa0 + index)]),
  ...PUNCTUATION.split(" ").map((entry) => [entry.slice(0, -1), entry.at(-1)]),
]);

/** A text that is not HTML comes back unchanged. A link's target is written after its words. */
export function readable(text) {
  if (!SIGNS_OF_HTML.some((sign) => sign.test(text))) return text;
  // Mail that was only wrapped in a few tags still has its own line breaks.
  const flows = /<(?:p|div|br|li|tr)[\s/>]/i.test(text);
  const parts = [];
  const counters = [];
  let [done, breaks, hidden, preformatted, link] = [0, 0, null, false, null];
  const write = (words) => {
    if (hidden || !words || (breaks && !words.trim())) return;
    parts.push(breaks ? "\n".repeat(Math.min(breaks, 2)) + (preformatted ? words : words.trimStart()) : words);
    breaks = 0;
  };
  const writeUpTo = (end) => {
    const words = text.slice(done, end);
    write(decoded(flows && !preformatted ? words.replace(/\s+/g, " ") : words));
  };
  for (const { 0: tag, 1: closing, 2: spelling = "", 3: attributes, index } of text.matchAll(TAG)) {
    writeUpTo(index);
    done = index + tag.length;
    const name = spelling.toLowerCase();
    if (hidden) hidden = closing && name === hidden ? null : hidden;
    else if (HIDDEN.test(name)) hidden = closing ? null : name;
    else if (name === "br") breaks += 1;
    else if (BLOCK.test(name)) breaks = Math.max(breaks, PARAGRAPH.test(name) ? 2 : 1);
    if (name === "pre") preformatted = !closing;
    if (/^[ou]l$/.test(name) && closing) counters.pop();
    if (/^[ou]l$/.test(name) && !closing) counters.push(name === "ol" ? 0 : null);
    if (name === "li" && !closing)
      write(Number.isInteger(counters.at(-1)) ? `${++counters[counters.length - 1]}. ` : "• ");
    if (/^t[dh]$/.test(name) && closing) write("\t");
    if (name === "img") write("[image]");
    if (name === "a" && !closing) link = { target: targetOf(attributes), start: parts.length };
    if (name === "a" && closing && link) {
      if (link.target && !parts.slice(link.start).join("").includes(link.target)) write(` (${link.target})`);
      link = null;
    }
  }
  // A <script> that never ends was talk about HTML, and what follows it must not be lost.
  if (hidden) return text;
  writeUpTo(text.length);
  return (
    parts
      .join("")
      .replace(/(^|\n)(•|\d+\.) \n+/g, "$1$2 ")
      .trim() || text
  );
}

function targetOf(attributes) {
  return decoded(attributes.match(/\bhref\s*=\s*["']?(?:mailto:)?([^"'\s#][^"'\s]*)/i)?.[1] ?? "");
}

function decoded(text) {
  return text.replace(/&(?:#(\d{1,7})|#x([\da-f]{1,6})|(\w{2,8}));/gi, (entity, decimal, hexadecimal, name) => {
    if (name) return name === "nbsp" ? " " : (ENTITIES.get(name) ?? entity);
    const code = decimal ? Number(decimal) : parseInt(hexadecimal, 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : entity;
  });
}

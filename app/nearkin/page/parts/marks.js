// The matching words of a hit, marked.

import { el } from "../dom.js";

const MARKED_SHARE = 0.3;

/** `spans` are [start, end) in code points, in order, as the API gives them. Neighbouring words share a mark. */
export function markSpans(text, spans) {
  const letters = [...text];
  const parts = [];
  let done = 0;
  for (const [start, end] of spans) {
    const [gap, word] = [letters.slice(done, start).join(""), letters.slice(start, end).join("")];
    if (done && /^[ -]$/.test(gap)) parts.at(-1).append(gap, word);
    else parts.push(gap, el("mark", word));
    done = end;
  }
  return [...parts, letters.slice(done).join("")];
}

/** The API marks only the snippet. In the title, the same spellings are marked, and the query's weightier words. */
export function markTitle(title, { snippet, explain }) {
  const letters = [...snippet];
  const marked = explain.marks.map((span) =>
    letters
      .slice(...span)
      .join("")
      .toLowerCase(),
  );
  const least = MARKED_SHARE * Math.max(...Object.values(explain.words));
  const words = new Set([...marked, ...Object.keys(explain.words).filter((word) => explain.words[word] >= least)]);
  const upTo = (index) => [...title.slice(0, index)].length;
  const found = [...title.matchAll(/[\p{L}\p{M}\p{N}]+/gu)].filter(([word]) => words.has(word.toLowerCase()));
  return markSpans(
    title,
    found.map(({ 0: word, index }) => [upTo(index), upTo(index + word.length)]),
  );
}

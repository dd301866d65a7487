// Numbers, dates and long texts as people read them.

const numbers = new Intl.NumberFormat();
const languages = new Intl.DisplayNames("en", { type: "language" });

export const number = (value) => numbers.format(value);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
/** A probability. Rounding never makes it a certainty. */
export const chance = (probability) => percent(Math.min(probability, 0.99));

/** A bare date is the same day everywhere. A time falls on its day in `zone`, by default the reader's. */
export function day(date, zone) {
  return new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: isBare(date) ? "UTC" : zone });
}

export function moment(date, zone) {
  if (isBare(date)) return day(date);
  return new Date(date).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: zone });
}

export function size(bytes) {
  return bytes < 1e6 ? `${number(Math.ceil(bytes / 1e3))} kB` : `${number(Math.round(bytes / 1e5) / 10)} MB`;
}

export function duration(seconds) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** At most `length` UTF-16 units and an ellipsis, cut between words if there is a space near the end. */
export function clip(text, length) {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/,?\s+\S{0,20}$|[\ud800-\udbff]$/, "")}…`;
}

/** The start of a text, on one line, to stand in for a missing title. */
export function opening(text, length = 120) {
  return clip(
    text
      .trimStart()
      .slice(0, 4 * length)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );
}

export function language(code) {
  try {
    return languages.of(code);
  } catch {
    return code;
  }
}

/** Any metadata value. */
export function spelled(value) {
  if (Array.isArray(value)) return value.map(spelled).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function isBare(date) {
  return !date.includes("T");
}

// Numbers, durations and instants as people read them.

/** @param {number} number */
export const count = (number) => number.toLocaleString("en-US");

/** "1 row", "1,200 rows". */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** "non_breaking" as "non breaking". */
export const words = (name) => name.replaceAll("_", " ");

/** The daemon's messages start in lower case. */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {?number} seconds */
export function duration(seconds) {
  if (seconds == null) return "";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const relative = new Intl.RelativeTimeFormat("en");

/** "3 minutes ago", "in 2 hours". */
export function fromNow(instant) {
  const seconds = (Date.parse(instant) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!unit) return seconds > 5 ? "within a minute" : "just now";
  return relative.format(Math.trunc(seconds / length), unit);
}

/** "+12 ~3 −1", leaving out what is zero. */
export const rowChanges = ({ inserted, updated, deleted }) =>
  [
    ["+", inserted],
    ["~", updated],
    ["−", deleted],
  ]
    .filter(([, rows]) => rows > 0)
    .map(([sign, rows]) => sign + count(rows))
    .join(" ");

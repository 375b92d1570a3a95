// A stream's rate, from how its offset has moved while the page was watching.

const KEPT = 60;
const AVERAGED = 5;
const LONGEST_GAP_SECONDS = 10;

/** @type {Map<string, {at: number, head: number, rates: number[]}>} */
const watched = new Map();

/** @returns the stream with `rates`, events a second at each look, and their recent mean `rate` */
export function withRate(stream) {
  const at = performance.now() / 1000;
  const before = watched.get(stream.name);
  const continues = before && at - before.at < LONGEST_GAP_SECONDS;
  const rates = continues
    ? [...before.rates.slice(1 - KEPT), Math.max(0, stream.head - before.head) / (at - before.at)]
    : [];
  watched.set(stream.name, { at, head: stream.head, rates });
  const recent = rates.slice(-AVERAGED);
  return {
    ...stream,
    rates,
    rate: recent.length ? recent.reduce((a, b) => a + b) / recent.length : null,
  };
}

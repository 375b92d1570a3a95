/**
 * The chain that decided how long a run took: the model that ended last, the upstream that it
 * waited for longest, and so on. Models that took no part in the run are looked through.
 * @param {import("./activity.js").RunModel[]} entries
 * @param {import("./pipeline.js").Pipeline} pipeline
 * @returns {Set<string>} the models' names
 */
export function criticalPath(entries, pipeline) {
  const timed = new Map(entries.filter(({ seconds }) => seconds > 0).map((e) => [e.name, e]));
  const end = (entry) => (entry ? entry.offset + entry.seconds : -1);
  const last = (candidates) => candidates.reduce((a, b) => (end(b) > end(a) ? b : a), undefined);

  const awaited = new Map();
  for (const { name, upstreams } of pipeline.models)
    awaited.set(name, last(upstreams.map((up) => timed.get(up.name) ?? awaited.get(up.name))));

  // A delivery also waits for every build that does not depend on it.
  const builds = [...timed.values()].filter(({ action }) => action !== "deliver");
  const before = ({ name, action, offset }) =>
    last([
      awaited.get(name),
      ...(action === "deliver" ? builds.filter((build) => end(build) <= offset) : []),
    ]);

  const path = new Set();
  for (let entry = last([...timed.values()]); entry && !path.has(entry.name); entry = before(entry))
    path.add(entry.name);
  return path;
}

// What a result says of its own truth, made ready to show.

/** Its missed limits and doubted claims, in words. */
export function faultsOf({ unmet, claims = [] }) {
  const doubted = claims.filter((each) => !each.supported).map(({ text }) => `“${text}”`);
  return doubted.length ? [...unmet, `doubtful: ${doubted.join(", ")}`] : unmet;
}

/** The doubted claims that lie in no phrase which is itself marked as not found. */
export function doubtsBeyond(groundings, claims) {
  const isMarked = ({ span: [start, end] }) =>
    groundings.some(({ span, supported }) => !supported && span[0] <= start && end <= span[1]);
  return claims.filter((each) => !each.supported && !isMarked(each));
}

/** A text cut at the marks' edges. Each stretch has the index of the first mark over it, or -1. */
export function stretches(marks, length) {
  const edges = [...new Set([0, length, ...marks.flatMap(({ span }) => span)])].sort((a, b) => a - b);
  return edges.slice(1).map((end, n) => ({
    span: [edges[n], end],
    at: marks.findIndex(({ span }) => span[0] < end && end <= span[1]),
  }));
}

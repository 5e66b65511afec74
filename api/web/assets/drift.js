// A model that was fitted to a high-pass filtered copy applies to the unfiltered recording, so drift
// can dwarf its sources. This takes drift out of what is drawn; downloads keep it.

/** Subtracts what changes little within reach places. */
export function withoutDrift(values, reach) {
  // Smoothing only once would leave a step on either side of each peak.
  const drift = smooth(smooth(values, reach), reach);
  return values.map((value, i) => (drift[i] === null ? null : value - drift[i]));
}

/** Moves each value onto a straight line fitted to its neighbours. Unlike a mean, that holds at the ends too. */
function smooth(values, reach) {
  const sum = { n: 0, x: 0, y: 0, xx: 0, xy: 0 };
  const offset = values.find(Number.isFinite);
  function include(x, sign) {
    if (!Number.isFinite(values[x])) return;
    const y = values[x] - offset;
    sum.n += sign;
    sum.x += sign * x;
    sum.y += sign * y;
    sum.xx += sign * x * x;
    sum.xy += sign * x * y;
  }

  for (let x = 0; x < Math.min(reach, values.length); x++) include(x, 1);
  return values.map((value, x) => {
    include(x + reach, 1);
    include(x - reach - 1, -1);
    if (!Number.isFinite(value)) return null;
    const slope = (sum.n * sum.xy - sum.x * sum.y) / (sum.n * sum.xx - sum.x ** 2 || 1);
    return offset + (sum.y + slope * (sum.n * x - sum.x)) / sum.n;
  });
}

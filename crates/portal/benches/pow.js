// Times the browser's search for a 20-bit proof, in processor time, so that other load counts for little.

import { search } from "../assets/pow.js";

const PROOFS = 30;

for (const bytes of [100, 4000]) {
  const times = Array.from({ length: PROOFS }, () => {
    const start = process.cpuUsage();
    while (!search("x".repeat(bytes), 20));
    return Math.round(process.cpuUsage(start).user / 1000);
  }).sort((a, b) => a - b);
  const mean = Math.round(times.reduce((sum, time) => sum + time) / PROOFS);
  console.log(`${bytes} bytes: mean ${mean} ms, median ${times[PROOFS / 2]} ms, slowest ${times.at(-1)} ms`);
}

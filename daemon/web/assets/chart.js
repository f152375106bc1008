// Throughput as bars, one for each of the daemon's buckets.

import { h } from "./dom.js";
import { clock, count, instant, size } from "./format.js";

const DAY = 86400;

// A round number that halves well.
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((factor) => factor * power >= value);
}

// `measure` is "bytes" or "objects". A table counts in the bucket in which it was done.
export function chart({ start, step, count: length, buckets }, measure) {
  const [unit, seconds] = step > 60 ? ["h", 3600] : ["min", 60];
  const amount = measure === "bytes" ? size : count;
  const rate = (value) => `${amount(value)}/${unit}`;
  const rates = new Array(length).fill(0);
  for (const bucket of buckets)
    if (bucket.bucket < length) rates[bucket.bucket] = (bucket[measure] * seconds) / step;
  const peak = Math.max(...rates);
  const top = ceiling(Math.max(peak, 2));
  const timeAt = (index) => (start + index * step) * 1000;
  const label = (time) => (step * length > DAY ? instant(time).slice(5, 16) : clock(time));

  const bar = (value, i) =>
    h("span", {
      title: `${label(timeAt(i))} UTC: ${rate(value)}`,
      style: { height: value ? `max(2px, ${(100 * value) / top}%)` : "0" },
    });
  return h(
    "div.chart.good",
    { role: "img", "aria-label": `Since ${instant(timeAt(0))}, the peak was ${rate(peak)}` },
    h("div.scale", [rate(top), rate(top / 2), "0"].map((text) => h("span", text))),
    h("div.bars", rates.map(bar)),
    h(
      "div.times",
      [`${label(timeAt(0))} UTC`, label(timeAt(length / 2)), "now"].map((text) => h("span", text)),
    ),
  );
}

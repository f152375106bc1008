// Numbers, sizes and times as hoistctl prints them: powers of ten, and UTC.

export const count = (n) => n.toLocaleString("en-US");

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function size(bytes) {
  if (bytes == null) return "";
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; bytes >= 999.5 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${Number(bytes.toPrecision(3))} ${units[unit]}`;
}

export function duration(seconds) {
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(seconds / unit));
  if (days) return `${days} d ${hours % 24} h`;
  if (hours) return `${hours} h ${minutes % 60} min`;
  return minutes ? `${minutes} min` : `${seconds} s`;
}

// Rounded down, so that 100% means all.
export const percent = (part, whole) => (whole ? `${Math.floor((100 * part) / whole)}%` : "–");

const iso = (time) => new Date(time).toISOString();

export const clock = (time, seconds = false) => iso(time).slice(11, seconds ? 19 : 16);

export const instant = (time) => (time ? `${iso(time).slice(0, 10)} ${clock(time)} UTC` : "");

export const words = (name) => name.replaceAll("_", " ");

export const fullName = ({ database, name }) => [database, name].filter(Boolean).join(".");

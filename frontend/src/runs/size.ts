const UNITS = ["kB", "MB", "GB", "TB"];

export function sizeInWords(bytes: number) {
  let [size, unit] = [bytes / 1000, 0];
  while (size >= 999.5 && unit < UNITS.length - 1) [size, unit] = [size / 1000, unit + 1];
  return `${size.toFixed(size < 9.95 && unit ? 1 : 0)}\u00a0${UNITS[unit]}`;
}

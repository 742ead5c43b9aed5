const LOCALE = "en-US";
export const ABSENT = "–";

export const count = (value: number) => Math.round(value).toLocaleString(LOCALE);

export const counted = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A measured value, with the digits that its size calls for. */
export function measure(value: number | null | undefined) {
  if (value == null) return ABSENT;
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 0.001 || size >= 1e9) return value.toExponential(2);
  if (size < 1) return value.toLocaleString(LOCALE, { maximumSignificantDigits: 3 });
  return value.toLocaleString(LOCALE, { maximumFractionDigits: size < 100 ? 2 : 1 });
}

export function duration(seconds: number) {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(whole / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${count(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

const UNITS = ["kB", "MB", "GB", "TB"];

export function sizeInWords(bytes: number) {
  let [size, unit] = [bytes / 1000, 0];
  while (size >= 999.5 && unit < UNITS.length - 1) [size, unit] = [size / 1000, unit + 1];
  return `${size.toFixed(size < 9.95 && unit ? 1 : 0)}\u00a0${UNITS[unit]}`;
}

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const dateAndTime = (moment: string) => DATE_AND_TIME.format(new Date(moment));

/** A setting's value: text as it is, and anything else as JSON with spaces at which it can wrap. */
export const setting = (value: unknown) =>
  typeof value === "string"
    ? value
    : JSON.stringify(value ?? null, null, 1)
        .replace(/,\n */g, ", ")
        .replace(/\n */g, "");

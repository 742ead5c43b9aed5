/** How typed text becomes a value. Text that cannot be read is kept, for the server to refuse. */

export interface Notation {
  read: (text: string) => unknown;
  write: (value: unknown) => string;
  /** Said of text that was kept because it could not be read. */
  advice?: string;
}

const NUMBER = /^[+-]?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^[1-9]\d{0,2}([,\s]\d{3})+$/;

export function readNumber(text: string) {
  const plain = text.trim().replace("−", "-");
  const value = NUMBER.test(plain) ? Number(plain.replaceAll("_", "")) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

const PYTHON_WORDS = new Map([
  ["True", true],
  ["False", false],
  ["None", null],
]);

/** JSON, or Python's spelling of a number, truth value or None. Anything else is text. */
function readLiteral(text: string): unknown {
  const plain = text.trim();
  if (PYTHON_WORDS.has(plain)) return PYTHON_WORDS.get(plain);
  try {
    return readNumber(plain) ?? JSON.parse(plain);
  } catch {
    return plain.match(/^'([^']*)'$/)?.[1] ?? plain;
  }
}

const writeJson = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export const notations = {
  text: { read: (text) => text, write: String },
  number: {
    read: (text) => readNumber(text) ?? text,
    write: String,
    advice: "Write a number, such as 0.5, 1e-3 or 100_000.",
  },
  /** In a whole number, commas or spaces between groups of three can mean only one thing. */
  count: {
    read: (text) =>
      readNumber(GROUPED.test(text.trim()) ? text.replace(/[,\s]/g, "") : text) ?? text,
    write: String,
    advice: "Write a whole number, such as 500, 1e5 or 100_000.",
  },
  numbers: {
    read(text) {
      const parts = text.split(/[\s,[\]()]+/).filter(Boolean);
      const values = parts.map(readNumber);
      return values.includes(undefined) ? text : values;
    },
    write: (value) => (Array.isArray(value) ? value.join(", ") || "[]" : String(value)),
    advice: "Write numbers with commas between them, such as 64, 64.",
  },
  json: { read: readLiteral, write: writeJson },
  /** Text that would be read as something else, such as "4", is shown in quotes. */
  literal: {
    read: readLiteral,
    write: (value) =>
      typeof value === "string" && readLiteral(value) === value ? value : JSON.stringify(value),
  },
} satisfies Record<string, Notation>;

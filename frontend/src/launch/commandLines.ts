/** One request, as a CLI line, a curl call and Python. Shell lines are quoted for POSIX shells. */

import type { Settings } from "../api/types";

const quote = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A value that begins with a dash would be taken for another option. */
const option = (name: string, value: string) =>
  `--${name}${value.startsWith("-") ? "=" : " "}${quote(value)}`;

const pairs = (name: string, values: unknown) =>
  Object.entries(values ?? {}).map(([key, value]) =>
    option(name, `${key}=${JSON.stringify(value)}`),
  );

const OWN_OPTIONS = ["preset", "seed", "steps", "episodes", "name"];

export function asCli({ env, algorithm, tags, params, env_kwargs, ...rest }: Settings) {
  const own = OWN_OPTIONS.filter((name) => rest[name] != null);
  const others = Object.entries(rest).filter(([name]) => !OWN_OPTIONS.includes(name));
  const head = ["gymdeck run", quote(String(env)), quote(String(algorithm))].join(" ");
  const options = [
    ...own.map((name) => option(name, String(rest[name]))),
    ...((tags ?? []) as string[]).map((tag) => option("tag", tag)),
    ...pairs("param", params),
    ...pairs("env-kwarg", env_kwargs),
    ...pairs("set", Object.fromEntries(others)),
  ];
  return [head, ...options].join(options.length > 2 ? " \\\n  " : " ");
}

export const asCurl = (request: Settings, server: string) =>
  [
    `curl ${quote(`${server}/api/runs`)}`,
    `-H "Authorization: Bearer $GYMDECK_TOKEN"`,
    `-H 'Content-Type: application/json'`,
    `-d ${quote(JSON.stringify(request))}`,
  ].join(" \\\n  ");

function python(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${python(key)}: ${python(each)}`)
    .join(", ")}}`;
}

export function asPython({ env, algorithm, ...rest }: Settings, server: string) {
  const named = Object.entries(rest).map(([name, value]) => `${name}=${python(value)}`);
  const lines = [python(env), python(algorithm), ...named].map((line) => `    ${line},\n`);
  return `from gymdeck import Client\n\nrun = Client(${python(server)}).launch(\n${lines.join("")})`;
}

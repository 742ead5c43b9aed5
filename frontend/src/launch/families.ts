import type { EnvInfo } from "../api/types";

const plain = (text: string) => text.toLowerCase().replace(/[-_/]/g, "");

/** The environments that match every word, by family. Imported ones come first. */
export function familiesOf(envs: EnvInfo[], search: string) {
  const words = plain(search).split(/\s+/);
  const matching = envs
    .filter((env) =>
      words.every((word) => plain(`${env.id} ${env.family} ${env.description}`).includes(word)),
    )
    .toSorted(
      (one, other) =>
        Number(!one.source) - Number(!other.source) ||
        Number(!!one.unavailable) - Number(!!other.unavailable),
    );
  return [...new Set(matching.map((env) => env.family))].map((name) => {
    const members = matching.filter((env) => env.family === name);
    const [reason, ...others] = new Set(members.map((env) => env.unavailable));
    // What keeps a whole family from running, such as a missing extra, is said once.
    return { name, envs: members, unavailable: others.length ? null : reason };
  });
}

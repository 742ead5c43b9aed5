/** Every address of the server is built here. */

/** Empty, or the sub-path under which a reverse proxy has served this script. */
export const basePath = import.meta.env.DEV
  ? ""
  : new URL(import.meta.url).pathname.replace(/\/assets\/[^/]+$/, "");
export const serverUrl = () => window.location.origin + basePath;
export const isLoopback = () => /^(localhost|127\.[\d.]+|\[::1\])$/.test(window.location.hostname);

type Query = Record<string, unknown>;

function address(path: string, query: Query = {}) {
  const url = new URL(serverUrl() + path);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  return url.href;
}

const socket = (path: string, query: Query) => address(path, query).replace(/^http/, "ws");
const run = (id: string) => `/runs/${encodeURIComponent(id)}`;

export const urls = {
  logo: () => address("/favicon.svg"),
  apiDocs: () => address("/api/docs"),
  episodes: (id: string) => address(`/api${run(id)}/episodes.csv`),
  snapshot: (id: string, snapshot: string) => address(`/api${run(id)}/snapshots/${snapshot}`),
  archive: (id: string) => address(`/api${run(id)}/archive.zip`),
  spec: (family: "runs" | "experiments", id: string) =>
    address(`/api/${family}/${encodeURIComponent(id)}/spec.yaml`),
  compared: (file: string, query: Query) => address(`/api/compare/${file}`, query),
  updates: (id: string) => socket(`/ws${run(id)}`, { after: "latest" }),
  player: (id: string, snapshot: string, seed?: number) =>
    socket(`/ws${run(id)}/play`, { snapshot, seed }),
  episode: (id: string, snapshot: string, seed = 0, stress = {}) =>
    socket(`/ws${run(id)}/episode`, { snapshot, seed, stress: JSON.stringify(stress) }),
};

/** Every address of the server is built here. */

export const basePath = import.meta.env.BASE_URL.replace(/\/$/, "");
export const serverUrl = () => window.location.origin + basePath;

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
  spec: (family: "runs" | "experiments", id: string) =>
    address(`/api/${family}/${encodeURIComponent(id)}/spec.yaml`),
  compared: (file: string, query: Query) => address(`/api/compare/${file}`, query),
  updates: (id: string) => socket(`/ws${run(id)}`, { after: "latest" }),
  player: (id: string, snapshot: string, seed?: number) =>
    socket(`/ws${run(id)}/play`, { snapshot, seed }),
};

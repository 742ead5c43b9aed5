import { readFileSync } from "node:fs";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const DEVELOPMENT_BACKEND = process.env.GYMDECK_SERVER ?? "http://127.0.0.1:8420";

/** The backend's API page loads these, so that it works offline. */
const swagger: Plugin = {
  name: "swagger",
  generateBundle() {
    for (const name of ["swagger-ui-bundle.js", "swagger-ui.css"]) {
      const source = readFileSync(new URL(`node_modules/swagger-ui-dist/${name}`, import.meta.url));
      this.emitFile({ type: "asset", fileName: `swagger/${name}`, source });
    }
  },
};

/** Plotly's core asks for the style sheet of its maps, which the bundle leaves out. */
const withoutMapStyles: Plugin = {
  name: "without-map-styles",
  enforce: "pre",
  load: { filter: { id: /maplibre-gl\.css$/ }, handler: () => "" },
};

export default defineConfig({
  plugins: [react(), swagger, withoutMapStyles],
  // Relative, for a proxy's sub-path. The backend fits the page's own links to its depth.
  base: "./",
  define: { global: "globalThis" },
  build: {
    outDir: "../backend/gymdeck_backend/static",
    emptyOutDir: true,
    // The content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
  server: {
    proxy: { "/api": DEVELOPMENT_BACKEND, "/ws": { target: DEVELOPMENT_BACKEND, ws: true } },
  },
});

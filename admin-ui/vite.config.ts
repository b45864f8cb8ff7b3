import react from "@vitejs/plugin-react";
import { fileURLToPath } from "node:url";
import { compression } from "vite-plugin-compression2";
import { defineConfig } from "vitest/config";

/** Where `npm run dev` finds the API. */
const server = process.env.STEPWELL_URL ?? "http://127.0.0.1:8080";

export default defineConfig({
  plugins: [react(), compression({ algorithms: ["gzip"], include: /\.(html|js|css|svg|json|ttf|eot)$/ })],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  // The modellers are large, and loaded only by the pages that show them.
  build: { reportCompressedSize: false, chunkSizeWarningLimit: 2000 },
  test: { environment: "happy-dom" },
  server: {
    proxy: {
      "/graphql": { target: server, ws: true },
      "/files": server,
      "/archives": server,
      "/audit.csv": server,
      "/report.": server,
    },
  },
});

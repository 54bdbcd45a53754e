// The package under test, published as users would find it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { repository, steadyServer } from "../harness/index.mjs";

/** A repository with our manifests and the package as `pkg/`. The sandbox's own copy is moved, so nothing can use it. */
export function publishRepository(box) {
  const folder = path.join(box.root, "published/thirdshift");
  for (const file of ["package.json", "package-lock.json", ".claude-plugin", ".gitattributes", ".gitignore"]) {
    fs.cpSync(path.join(repository, file), path.join(folder, file), { recursive: true });
  }
  fs.renameSync(box.pkg, path.join(folder, "pkg"));
  return box.project("published/thirdshift");
}

/** Serves a repository through `git http-backend` on loopback, and returns its URL. */
export async function serveRepository(box, folder) {
  box.git("clone", "--quiet", "--bare", folder, `${folder}.git`);
  const server = steadyServer(async (request, response) => {
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const env = box.envWith({
      GIT_PROJECT_ROOT: path.dirname(folder),
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    });
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "inherit"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.toString("latin1", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/${path.basename(folder)}.git`;
}

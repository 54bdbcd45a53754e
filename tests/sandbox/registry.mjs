// A private registry on loopback, for npm, Python and cargo. It speaks TLS, and answers nobody without a login.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import path from "node:path";

export const token = "Dummy0RegistryToken";
const logins = [token, `Bearer ${token}`, `Basic ${btoa(`me:${token}`)}`];
const hash = (algorithm, bytes, encoding) => createHash(algorithm).update(bytes).digest(encoding);

/** It holds one package for each tool, named `pear`. Every process of `box` trusts its certificate. */
export async function privateRegistry(box) {
  const dir = path.join(box.root, "registry");
  const inDir = (program, ...args) => execFileSync(program, args, { cwd: dir, stdio: "pipe" });
  const read = (file) => fs.readFileSync(path.join(dir, file));
  box.write(sources, dir);
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  subject.push("-addext", "basicConstraints=critical,CA:FALSE");
  inDir("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert", ...subject);
  inDir("python3", "-m", "zipfile", "-c", "wheel", "pear.py", "pear-1.0.0.dist-info");
  const archives = { npm: inDir("tar", "czf", "-", "package"), crate: inDir("tar", "czf", "-", "pear-1.0.0") };

  const server = https.createServer({ key: read("key"), cert: read("cert") }, (request, response) => {
    const isKnown = logins.includes(request.headers.authorization);
    registry.requests.push({ method: request.method, url: request.url, isKnown });
    const page = pages(registry.url, { ...archives, wheel: read("wheel") })[request.url];
    const type = request.url.startsWith("/simple") ? "text/html" : "application/json";
    response.writeHead(isKnown ? (page ? 200 : 404) : 401, { "content-type": type }).end(isKnown ? page : undefined);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const registry = { port, url: `https://localhost:${port}`, requests: [] };
  box.env.NODE_EXTRA_CA_CERTS = path.join(dir, "cert");
  return registry;
}

const sources = {
  "package/package.json": { name: "pear", version: "1.0.0" },
  "package/index.js": "exports.count = 3;\n",
  "pear.py": "count = 3\n",
  "pear-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: pear\nVersion: 1.0.0\n",
  "pear-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  "pear-1.0.0.dist-info/RECORD": "pear.py,,\npear-1.0.0.dist-info/METADATA,,\npear-1.0.0.dist-info/WHEEL,,\n",
  "pear-1.0.0/Cargo.toml": '[package]\nname = "pear"\nversion = "1.0.0"\nedition = "2021"\n',
  "pear-1.0.0/src/lib.rs": "pub const COUNT: u32 = 3;\n",
};

function pages(url, { npm, wheel, crate }) {
  const dist = { tarball: `${url}/npm/pear.tgz`, integrity: `sha512-${hash("sha512", npm, "base64")}` };
  const versions = { "1.0.0": { name: "pear", version: "1.0.0", dist } };
  const wheelName = "pear-1.0.0-py3-none-any.whl";
  const crateEntry = { name: "pear", vers: "1.0.0", deps: [], features: {}, cksum: hash("sha256", crate, "hex") };
  return {
    "/npm/pear": JSON.stringify({ name: "pear", "dist-tags": { latest: "1.0.0" }, versions }),
    "/npm/pear.tgz": npm,
    "/simple/pear/": `<a href="/files/${wheelName}#sha256=${hash("sha256", wheel, "hex")}">${wheelName}</a>`,
    [`/files/${wheelName}`]: wheel,
    "/cargo/config.json": JSON.stringify({ dl: `${url}/crates`, "auth-required": true }),
    "/cargo/pe/ar/pear": JSON.stringify(crateEntry),
    "/crates/pear/1.0.0/download": crate,
  };
}

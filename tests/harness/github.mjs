// A GitHub for the real gh: the routes that we use, as GitHub documents them, over a socket in the sandbox.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { isTimed } from "./sandbox.mjs";

const web = "http://github.localhost/o/r";
const notFound = [404, { message: "Not Found" }];
const invalid = (message) => [422, { message: "Validation Failed", errors: [{ code: "custom", message }] }];

/**
 * Makes `o/r` the project's origin, with `main` pushed, and logs every process of `box` in as `maintainer`. A token
 * is its account's login. Git goes to a bare repository on disk.
 */
export async function loopbackGitHub(box) {
  const bare = path.join(box.root, "github/r.git");
  const git = (...args) => box.git("-C", bare, ...args);
  const tip = (branch) => git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  let lastId = 1000;
  // GitHub counts in seconds, so each event here takes one.
  let seconds = Math.floor(Date.now() / 1000);
  const now = () => new Date(++seconds * 1000).toISOString().replace(".000", "");
  const account = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });
  const said = (by, body, fields) => {
    const at = now();
    return { id: ++lastId, user: account(by), body, created_at: at, updated_at: at, ...fields };
  };
  const create = (by, fields) => {
    const number = github.issues.length + 1;
    const lists = { labels: [], comments: [], events: [], reviews: [], lineComments: [], blockedBy: [] };
    github.issues.push({ number, state: "open", user: account(by), body: null, ...lists, ...fields });
    return github.issues.at(-1);
  };

  const resolvedThreads = new Set();

  const github = {
    ...{ bare, git, tip },
    /** Issues and pull requests, which share their numbers. */
    issues: [],
    statuses: [],
    labels: [],
    access: { maintainer: "admin", colleague: "write", triager: "read", outsider: "read" },
    /** Such as `allow_merge_commit: false`. */
    settings: {},
    /** `{ method, path, query, body, login, headers }` of every request, oldest first. */
    requests: [],
    /** The jobs of GitHub Actions on a commit, each `{ name, conclusion, log }`. One with no conclusion still runs. */
    ci: (_commit) => [],
    /** The most entries on a page, whatever is asked for. */
    pageSize: 100,
    /** Sees each request first. It may answer `[status, body, headers]`, and may call `serve()` for the usual effect. */
    intercept: (_request, _serve) => undefined,

    pulls: () => github.issues.filter((issue) => issue.branch),
    issue: (title, body, by = "outsider") => create(by, { title, body }),
    pull(branch, { by = "colleague", base = "main", title = branch, body = null } = {}) {
      const pull = create(by, { title, body, branch, base });
      git("update-ref", `refs/pull/${pull.number}/head`, tip(branch));
      return pull;
    },
    label(issue, name, by = "maintainer") {
      if (issue.labels.includes(name)) return;
      issue.labels.push(name);
      issue.events.push({ id: ++lastId, event: "labeled", actor: account(by), label: { name }, created_at: now() });
    },
    unlabel(issue, name, by = "maintainer") {
      issue.labels = issue.labels.filter((own) => own !== name);
      issue.events.push({ id: ++lastId, event: "unlabeled", actor: account(by), label: { name }, created_at: now() });
    },
    comment(issue, body, by = "maintainer") {
      issue.comments.push(said(by, body, { html_url: `${web}/issues/${issue.number}#issuecomment-${lastId + 1}` }));
      return issue.comments.at(-1);
    },
    edit: (comment, body) => Object.assign(comment, { body, updated_at: now() }),
    review: (pull, body, by, state = "CHANGES_REQUESTED") =>
      pull.reviews.push({ id: ++lastId, user: account(by), body, state, submitted_at: now() }),
    /** Starts a thread, and returns its first comment. */
    lineComment(pull, file, line, body, by) {
      pull.lineComments.push(said(by, body, { path: file, line }));
      return pull.lineComments.at(-1);
    },
    reply: (pull, { id, path, line }, body, by) =>
      pull.lineComments.push(said(by, body, { path, line, in_reply_to_id: id })),
    /** As on GitHub, no REST route shows it. */
    resolve: (first) => resolvedThreads.add(first.id),
    /** Another machine's clone, in a folder of this name. */
    clone(name) {
      box.git("clone", "--quiet", `${web}.git`, path.join(box.root, name));
      return path.join(box.root, name);
    },
  };

  const asIssue = ({ number, title, body, state, user, labels, branch, blockedBy }) => ({
    ...{ number, title, body, state, user, labels: labels.map((name) => ({ name })) },
    html_url: `${web}/${branch ? "pull" : "issues"}/${number}`,
    issue_dependencies_summary: { blocked_by: blockedBy.filter(isOpen).length },
    ...(branch && { pull_request: {} }),
  });
  const asPull = (pull) => {
    const sha = tip(pull.branch);
    if (sha) git("update-ref", `refs/pull/${pull.number}/head`, sha);
    return {
      ...asIssue(pull),
      head: { ref: pull.branch, sha },
      base: { ref: pull.base },
      merged_at: pull.mergedAt ?? null,
      merge_commit_sha: pull.mergedAs ?? null,
      mergeable: !pull.conflicts,
    };
  };
  const page = ({ query }, all) => {
    const size = Math.min(Number(query.per_page ?? 30), github.pageSize);
    const number = Number(query.page ?? 1);
    const link = (to, rel) =>
      `<http://api.github.localhost/repositories/1/list?${new URLSearchParams({ ...query, page: to })}>; rel="${rel}"`;
    const last = Math.ceil(all.length / size);
    const links = [number > 1 && link(number - 1, "prev"), number < last && link(number + 1, "next")].filter(Boolean);
    return [200, all.slice((number - 1) * size, number * size), links.length ? { link: links.join(", ") } : {}];
  };
  const pageUnder = (field, request, all) => {
    const [status, entries, headers] = page(request, all);
    return [status, { total_count: all.length, [field]: entries }, headers];
  };
  const reviewThreads = ({ owner, name, number, after }) => {
    const pull = `${owner}/${name}` === "o/r" && github.issues[number - 1];
    if (!pull?.branch) return { data: { repository: null }, errors: [{ message: "Could not resolve to a node." }] };
    const threadOf = (first) => {
      const comments = pull.lineComments.filter((comment) => (comment.in_reply_to_id ?? comment.id) === first.id);
      const nodes = comments.map(({ id }) => ({ fullDatabaseId: `${id}` }));
      return { isResolved: resolvedThreads.has(first.id), comments: { nodes } };
    };
    const threads = pull.lineComments.filter((comment) => !comment.in_reply_to_id).map(threadOf);
    const start = Number(after ?? 0);
    const end = start + github.pageSize;
    const pageInfo = { hasNextPage: end < threads.length, endCursor: `${end}` };
    return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes: threads.slice(start, end) } } } } };
  };
  /** Every job that was ever listed. Its id is its place here. */
  const jobs = [];
  const checkRunsOn = (commit) =>
    github.ci(commit).map(({ name, conclusion = null, log }) => {
      const known = jobs.findIndex((job) => job.commit === commit && job.name === name);
      const id = known < 0 ? jobs.length : known;
      jobs[id] = { commit, name, log };
      const output = { title: null, summary: null, text: null };
      const status = conclusion ? "completed" : "in_progress";
      return { id, name, status, conclusion, output, app: { slug: "github-actions" } };
    });
  const isOpen = ({ state }) => state === "open";
  const tooLong = (body) => [...(body ?? "")].length > 65_536 && invalid("Body is too long");

  /** `:issue` and `:pull` stand for a number, and give the handler that issue. `*` gives it one part of the path. */
  const routes = {
    "GET /user": ({ login }) =>
      login.endsWith("[bot]") ? [403, { message: "Resource not accessible by integration" }] : [200, account(login)],
    "POST /graphql": ({ login, body }) =>
      body.query.includes("reviewThreads")
        ? [200, reviewThreads(body.variables)]
        : [200, { data: { viewer: { login } } }],
    "GET ~": () => [200, { full_name: "o/r", default_branch: "main", ...github.settings }],
    "GET ~/collaborators/*/permission": (_, login) =>
      github.access[login] ? [200, { permission: github.access[login], user: account(login) }] : notFound,
    "GET ~/labels": (request) => page(request, github.labels),
    "POST ~/labels": ({ body }) => [201, github.labels[github.labels.push(body) - 1]],
    "GET ~/issues": (request) => {
      const has = (issue) => issue.labels.includes(request.query.labels);
      return page(request, github.issues.filter(isOpen).filter(has).map(asIssue));
    },
    "GET ~/issues/comments/*": (_, id) => {
      const found = github.issues.flatMap((issue) => issue.comments).find((comment) => `${comment.id}` === id);
      return found ? [200, found] : notFound;
    },
    "GET ~/issues/:issue": (_, issue) => [200, asIssue(issue)],
    "GET ~/issues/:issue/events": (request, issue) => page(request, issue.events),
    "GET ~/issues/:issue/dependencies/blocked_by": (request, issue) => page(request, issue.blockedBy.map(asIssue)),
    "GET ~/issues/:issue/comments": (request, issue) => page(request, issue.comments),
    "POST ~/issues/:issue/comments": ({ body, login }, issue) =>
      tooLong(body.body) || [201, github.comment(issue, body.body, login)],
    "POST ~/issues/:issue/labels": ({ body, login }, issue) => {
      for (const name of body.labels) github.label(issue, name, login);
      return [200, asIssue(issue).labels];
    },
    "DELETE ~/issues/:issue/labels/*": ({ login }, issue, name) => {
      if (!issue.labels.includes(name)) return [404, { message: "Label does not exist" }];
      github.unlabel(issue, name, login);
      return [200, asIssue(issue).labels];
    },
    "GET ~/pulls": (request) => {
      const isFrom = ({ branch }) => `o:${branch}` === request.query.head;
      return page(request, github.pulls().filter(isOpen).filter(isFrom).map(asPull));
    },
    "POST ~/pulls": ({ body: { head, ...fields }, login }) => {
      if (!tip(head) || !tip(fields.base)) return invalid("The head or the base is no branch");
      if (github.pulls().some((pull) => isOpen(pull) && pull.branch === head && pull.base === fields.base)) {
        return invalid(`A pull request already exists for o:${head}.`);
      }
      return tooLong(fields.body) || [201, asPull(github.pull(head, { ...fields, by: login }))];
    },
    "GET ~/pulls/:pull": (_, pull) => [200, asPull(pull)],
    "PATCH ~/pulls/:pull": ({ body }, pull) => tooLong(body.body) || [200, asPull(Object.assign(pull, body))],
    "PUT ~/pulls/:pull/merge": ({ body }, pull) => {
      if (body.sha !== tip(pull.branch)) return [409, { message: "Head branch was modified." }];
      const sha = isOpen(pull) && mergeOnGitHub(box, bare, pull, body.merge_method);
      pull.conflicts = !sha;
      if (!sha) return [405, { message: "Pull Request is not mergeable" }];
      Object.assign(pull, { state: "closed", mergedAt: now(), mergedAs: sha });
      return [200, { sha, merged: true, message: "Pull Request successfully merged" }];
    },
    "GET ~/pulls/:pull/reviews": (request, pull) => page(request, pull.reviews),
    "GET ~/pulls/:pull/comments": (request, pull) => page(request, pull.lineComments),
    "GET ~/commits/*/check-runs": (request, revision) =>
      pageUnder("check_runs", request, checkRunsOn(tip(revision) || revision)),
    "GET ~/commits/*/status": (request, revision) => {
      const all = github.statuses.filter(({ sha }) => sha === (tip(revision) || revision));
      return pageUnder("statuses", request, [...new Map(all.map((status) => [status.context, status])).values()]);
    },
    "GET ~/actions/runs": (request) => pageUnder("workflow_runs", request, []),
    "GET ~/actions/jobs/*/logs": (_, id) => [302, "", { location: `http://api.github.localhost/stored-logs/${id}` }],
    "GET /stored-logs/*": (_, id) => (jobs[id]?.log ? [200, jobs[id].log, { "content-type": "text/plain" }] : notFound),
    "POST ~/statuses/*": ({ body, login }, sha) => {
      if (!git("for-each-ref", "--contains", sha)) return invalid(`No commit found for SHA: ${sha}`);
      github.statuses.push({ sha, creator: login, ...body });
      return [201, body];
    },
  };
  const serve = (request) => {
    if (!request.login) return [401, { message: "Requires authentication" }];
    for (const [route, handle] of Object.entries(routes)) {
      const pattern = route.replace("~", "/repos/o/r").replace(/:\w+/, "(\\d+)").replace("*", "([^/]+)");
      const parts = `${request.method} ${request.path}`.match(`^${pattern}$`)?.slice(1).map(decodeURIComponent);
      if (!parts) continue;
      if (route.includes(":")) parts[0] = github.issues[parts[0] - 1];
      if (route.includes(":") && (!parts[0] || (route.includes(":pull") && !parts[0].branch))) return notFound;
      return handle(request, ...parts);
    }
    return notFound;
  };

  const server = http.createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, web);
    const sent = await readText(incoming).catch(() => "");
    const request = { method, headers, path: url.pathname, query: Object.fromEntries(url.searchParams) };
    Object.assign(request, { body: sent && JSON.parse(sent), login: headers.authorization?.split(" ")[1] });
    github.requests.push(request);
    try {
      const [status, body, more] = (await github.intercept(request, () => serve(request))) ?? serve(request);
      const isPage = typeof body === "string";
      response.writeHead(status, { "content-type": isPage ? "text/html" : "application/json; charset=utf-8", ...more });
      response.end(isPage ? body : JSON.stringify(body));
    } catch (error) {
      box.model.faults.push(error);
      response.writeHead(400).end();
    }
  });
  box.git("init", "--quiet", "--bare", "--initial-branch=main", bare);
  const socket = path.join(box.root, "github/api");
  await once(server.listen(socket), "listening");
  box.defer(() => void server.close().closeAllConnections());

  box.write({ "github/gh/config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n` }, box.root);
  const GH_CONFIG_DIR = path.join(box.root, "github/gh");
  Object.assign(box.env, { GH_HOST: "github.localhost", GH_TOKEN: "maintainer", GH_CONFIG_DIR, GH_TELEMETRY: "false" });
  // Each gh lives for one request, and would spend a sixth of that collecting garbage.
  if (!isTimed) box.env.GOGC = "off";
  box.git("config", "--global", `url.${bare}.insteadOf`, `${web}.git`);
  box.git("remote", "add", "origin", `${web}.git`);
  box.git("push", "--quiet", "origin", "main");
  return github;
}

/** Merges as GitHub's button does. Returns the base's new tip, or `undefined` after a conflict. */
function mergeOnGitHub(box, bare, { base, branch, title, number }, method) {
  const dir = path.join(box.root, "github/merging");
  fs.rmSync(dir, { recursive: true, force: true });
  box.git("clone", "--quiet", "--branch", base, bare, dir);
  const git = (...args) => box.git("-C", dir, ...args);
  try {
    if (method === "rebase") git("rebase", "--quiet", "--force-rebase", base, `origin/${branch}`);
    else git("merge", "--quiet", "--no-commit", method === "squash" ? "--squash" : "--no-ff", `origin/${branch}`);
  } catch {
    return undefined;
  }
  if (method !== "rebase") git("commit", "--quiet", "--message", `${title} (#${number})`);
  git("push", "--quiet", "origin", `HEAD:${base}`);
  return git("rev-parse", "HEAD");
}

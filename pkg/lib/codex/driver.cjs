"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// node_modules/isexe/windows.js
var require_windows = __commonJS({
  "node_modules/isexe/windows.js"(exports2, module2) {
    module2.exports = isexe;
    isexe.sync = sync;
    var fs4 = require("fs");
    function checkPathExt(path3, options2) {
      var pathext = options2.pathExt !== void 0 ? options2.pathExt : process.env.PATHEXT;
      if (!pathext) {
        return true;
      }
      pathext = pathext.split(";");
      if (pathext.indexOf("") !== -1) {
        return true;
      }
      for (var i = 0; i < pathext.length; i++) {
        var p = pathext[i].toLowerCase();
        if (p && path3.substr(-p.length).toLowerCase() === p) {
          return true;
        }
      }
      return false;
    }
    function checkStat(stat, path3, options2) {
      if (!stat.isSymbolicLink() && !stat.isFile()) {
        return false;
      }
      return checkPathExt(path3, options2);
    }
    function isexe(path3, options2, cb) {
      fs4.stat(path3, function(er, stat) {
        cb(er, er ? false : checkStat(stat, path3, options2));
      });
    }
    function sync(path3, options2) {
      return checkStat(fs4.statSync(path3), path3, options2);
    }
  }
});

// node_modules/isexe/mode.js
var require_mode = __commonJS({
  "node_modules/isexe/mode.js"(exports2, module2) {
    module2.exports = isexe;
    isexe.sync = sync;
    var fs4 = require("fs");
    function isexe(path3, options2, cb) {
      fs4.stat(path3, function(er, stat) {
        cb(er, er ? false : checkStat(stat, options2));
      });
    }
    function sync(path3, options2) {
      return checkStat(fs4.statSync(path3), options2);
    }
    function checkStat(stat, options2) {
      return stat.isFile() && checkMode(stat, options2);
    }
    function checkMode(stat, options2) {
      var mod = stat.mode;
      var uid = stat.uid;
      var gid = stat.gid;
      var myUid = options2.uid !== void 0 ? options2.uid : process.getuid && process.getuid();
      var myGid = options2.gid !== void 0 ? options2.gid : process.getgid && process.getgid();
      var u = parseInt("100", 8);
      var g = parseInt("010", 8);
      var o = parseInt("001", 8);
      var ug = u | g;
      var ret = mod & o || mod & g && gid === myGid || mod & u && uid === myUid || mod & ug && myUid === 0;
      return ret;
    }
  }
});

// node_modules/isexe/index.js
var require_isexe = __commonJS({
  "node_modules/isexe/index.js"(exports2, module2) {
    var fs4 = require("fs");
    var core2;
    if (process.platform === "win32" || global.TESTING_WINDOWS) {
      core2 = require_windows();
    } else {
      core2 = require_mode();
    }
    module2.exports = isexe;
    isexe.sync = sync;
    function isexe(path3, options2, cb) {
      if (typeof options2 === "function") {
        cb = options2;
        options2 = {};
      }
      if (!cb) {
        if (typeof Promise !== "function") {
          throw new TypeError("callback not provided");
        }
        return new Promise(function(resolve, reject) {
          isexe(path3, options2 || {}, function(er, is) {
            if (er) {
              reject(er);
            } else {
              resolve(is);
            }
          });
        });
      }
      core2(path3, options2 || {}, function(er, is) {
        if (er) {
          if (er.code === "EACCES" || options2 && options2.ignoreErrors) {
            er = null;
            is = false;
          }
        }
        cb(er, is);
      });
    }
    function sync(path3, options2) {
      try {
        return core2.sync(path3, options2 || {});
      } catch (er) {
        if (options2 && options2.ignoreErrors || er.code === "EACCES") {
          return false;
        } else {
          throw er;
        }
      }
    }
  }
});

// node_modules/which/which.js
var require_which = __commonJS({
  "node_modules/which/which.js"(exports2, module2) {
    var isWindows2 = process.platform === "win32" || process.env.OSTYPE === "cygwin" || process.env.OSTYPE === "msys";
    var path3 = require("path");
    var COLON = isWindows2 ? ";" : ":";
    var isexe = require_isexe();
    var getNotFoundError = (cmd) => Object.assign(new Error(`not found: ${cmd}`), { code: "ENOENT" });
    var getPathInfo = (cmd, opt) => {
      const colon = opt.colon || COLON;
      const pathEnv = cmd.match(/\//) || isWindows2 && cmd.match(/\\/) ? [""] : [
        // windows always checks the cwd first
        ...isWindows2 ? [process.cwd()] : [],
        ...(opt.path || process.env.PATH || /* istanbul ignore next: very unusual */
        "").split(colon)
      ];
      const pathExtExe = isWindows2 ? opt.pathExt || process.env.PATHEXT || ".EXE;.CMD;.BAT;.COM" : "";
      const pathExt = isWindows2 ? pathExtExe.split(colon) : [""];
      if (isWindows2) {
        if (cmd.indexOf(".") !== -1 && pathExt[0] !== "")
          pathExt.unshift("");
      }
      return {
        pathEnv,
        pathExt,
        pathExtExe
      };
    };
    var which = (cmd, opt, cb) => {
      if (typeof opt === "function") {
        cb = opt;
        opt = {};
      }
      if (!opt)
        opt = {};
      const { pathEnv, pathExt, pathExtExe } = getPathInfo(cmd, opt);
      const found = [];
      const step = (i) => new Promise((resolve, reject) => {
        if (i === pathEnv.length)
          return opt.all && found.length ? resolve(found) : reject(getNotFoundError(cmd));
        const ppRaw = pathEnv[i];
        const pathPart = /^".*"$/.test(ppRaw) ? ppRaw.slice(1, -1) : ppRaw;
        const pCmd = path3.join(pathPart, cmd);
        const p = !pathPart && /^\.[\\\/]/.test(cmd) ? cmd.slice(0, 2) + pCmd : pCmd;
        resolve(subStep(p, i, 0));
      });
      const subStep = (p, i, ii) => new Promise((resolve, reject) => {
        if (ii === pathExt.length)
          return resolve(step(i + 1));
        const ext = pathExt[ii];
        isexe(p + ext, { pathExt: pathExtExe }, (er, is) => {
          if (!er && is) {
            if (opt.all)
              found.push(p + ext);
            else
              return resolve(p + ext);
          }
          return resolve(subStep(p, i, ii + 1));
        });
      });
      return cb ? step(0).then((res) => cb(null, res), cb) : step(0);
    };
    var whichSync = (cmd, opt) => {
      opt = opt || {};
      const { pathEnv, pathExt, pathExtExe } = getPathInfo(cmd, opt);
      const found = [];
      for (let i = 0; i < pathEnv.length; i++) {
        const ppRaw = pathEnv[i];
        const pathPart = /^".*"$/.test(ppRaw) ? ppRaw.slice(1, -1) : ppRaw;
        const pCmd = path3.join(pathPart, cmd);
        const p = !pathPart && /^\.[\\\/]/.test(cmd) ? cmd.slice(0, 2) + pCmd : pCmd;
        for (let j = 0; j < pathExt.length; j++) {
          const cur = p + pathExt[j];
          try {
            const is = isexe.sync(cur, { pathExt: pathExtExe });
            if (is) {
              if (opt.all)
                found.push(cur);
              else
                return cur;
            }
          } catch (ex) {
          }
        }
      }
      if (opt.all && found.length)
        return found;
      if (opt.nothrow)
        return null;
      throw getNotFoundError(cmd);
    };
    module2.exports = which;
    which.sync = whichSync;
  }
});

// node_modules/path-key/index.js
var require_path_key = __commonJS({
  "node_modules/path-key/index.js"(exports2, module2) {
    "use strict";
    var pathKey = (options2 = {}) => {
      const environment = options2.env || process.env;
      const platform = options2.platform || process.platform;
      if (platform !== "win32") {
        return "PATH";
      }
      return Object.keys(environment).reverse().find((key) => key.toUpperCase() === "PATH") || "Path";
    };
    module2.exports = pathKey;
    module2.exports.default = pathKey;
  }
});

// node_modules/cross-spawn/lib/util/resolveCommand.js
var require_resolveCommand = __commonJS({
  "node_modules/cross-spawn/lib/util/resolveCommand.js"(exports2, module2) {
    "use strict";
    var path3 = require("path");
    var which = require_which();
    var getPathKey = require_path_key();
    function getPathExt(env) {
      const key = Object.keys(env).find((name) => name.toUpperCase() === "PATHEXT");
      return key ? env[key] : void 0;
    }
    function resolveCommandAttempt(parsed, withoutPathExt) {
      const env = parsed.options.env || process.env;
      const cwd = process.cwd();
      const hasCustomCwd = parsed.options.cwd != null;
      const shouldSwitchCwd = hasCustomCwd && process.chdir !== void 0 && !process.chdir.disabled;
      if (shouldSwitchCwd) {
        try {
          process.chdir(parsed.options.cwd);
        } catch (err) {
        }
      }
      let resolved;
      try {
        resolved = which.sync(parsed.command, {
          path: env[getPathKey({ env })],
          pathExt: withoutPathExt ? path3.delimiter : getPathExt(env)
        });
      } catch (e) {
      } finally {
        if (shouldSwitchCwd) {
          process.chdir(cwd);
        }
      }
      if (resolved) {
        resolved = path3.resolve(hasCustomCwd ? parsed.options.cwd : "", resolved);
      }
      return resolved;
    }
    function resolveCommand(parsed) {
      return resolveCommandAttempt(parsed) || resolveCommandAttempt(parsed, true);
    }
    module2.exports = resolveCommand;
  }
});

// node_modules/cross-spawn/lib/util/escape.js
var require_escape = __commonJS({
  "node_modules/cross-spawn/lib/util/escape.js"(exports2, module2) {
    "use strict";
    var metaCharsRegExp = /([()\][!^"`<>&|;, *?])/g;
    var lineBreakRegExp = /[\r\n]/;
    function assertNoLineBreaks(arg) {
      if (lineBreakRegExp.test(arg)) {
        throw new TypeError("The command and its arguments cannot contain line breaks when executed through cmd.exe");
      }
    }
    function escapePercent(arg) {
      return arg.replace(/%/g, "%%cd:~,%");
    }
    function quoteArgument(arg, escapedQuote) {
      let quoted = '"';
      let backslashes = 0;
      for (const char of arg) {
        if (char === "\\") {
          backslashes += 1;
          continue;
        }
        if (char === '"') {
          quoted += "\\".repeat(backslashes * 2) + escapedQuote;
        } else {
          quoted += "\\".repeat(backslashes) + char;
        }
        backslashes = 0;
      }
      return `${quoted}${"\\".repeat(backslashes * 2)}"`;
    }
    function escapeCommand(arg) {
      assertNoLineBreaks(arg);
      return `"${escapePercent(arg)}"`;
    }
    function escapeArgument(arg) {
      arg = `${arg}`;
      assertNoLineBreaks(arg);
      arg = quoteArgument(arg, '\\"');
      arg = escapePercent(arg.replace(metaCharsRegExp, "^$1"));
      return arg;
    }
    function escapeBatchCommand(arg) {
      assertNoLineBreaks(arg);
      return `"${escapePercent(arg)}"`;
    }
    function escapeBatchArgument(arg) {
      arg = `${arg}`;
      assertNoLineBreaks(arg);
      return escapePercent(quoteArgument(arg, '""'));
    }
    module2.exports.command = escapeCommand;
    module2.exports.argument = escapeArgument;
    module2.exports.batchCommand = escapeBatchCommand;
    module2.exports.batchArgument = escapeBatchArgument;
  }
});

// node_modules/shebang-regex/index.js
var require_shebang_regex = __commonJS({
  "node_modules/shebang-regex/index.js"(exports2, module2) {
    "use strict";
    module2.exports = /^#!(.*)/;
  }
});

// node_modules/shebang-command/index.js
var require_shebang_command = __commonJS({
  "node_modules/shebang-command/index.js"(exports2, module2) {
    "use strict";
    var shebangRegex = require_shebang_regex();
    module2.exports = (string = "") => {
      const match = string.match(shebangRegex);
      if (!match) {
        return null;
      }
      const [path3, argument] = match[0].replace(/#! ?/, "").split(" ");
      const binary = path3.split("/").pop();
      if (binary === "env") {
        return argument;
      }
      return argument ? `${binary} ${argument}` : binary;
    };
  }
});

// node_modules/cross-spawn/lib/util/readShebang.js
var require_readShebang = __commonJS({
  "node_modules/cross-spawn/lib/util/readShebang.js"(exports2, module2) {
    "use strict";
    var fs4 = require("fs");
    var shebangCommand = require_shebang_command();
    function readShebang(command) {
      const size = 150;
      const buffer = Buffer.alloc(size);
      let fd;
      try {
        fd = fs4.openSync(command, "r");
        fs4.readSync(fd, buffer, 0, size, 0);
      } catch (e) {
      } finally {
        if (fd !== void 0) {
          try {
            fs4.closeSync(fd);
          } catch (e) {
          }
        }
      }
      return shebangCommand(buffer.toString());
    }
    module2.exports = readShebang;
  }
});

// node_modules/cross-spawn/lib/parse.js
var require_parse = __commonJS({
  "node_modules/cross-spawn/lib/parse.js"(exports2, module2) {
    "use strict";
    var path3 = require("path");
    var resolveCommand = require_resolveCommand();
    var escape = require_escape();
    var readShebang = require_readShebang();
    var isWin = process.platform === "win32";
    var isExecutableRegExp = /\.(?:com|exe)$/i;
    var isBatchFileRegExp = /\.(?:bat|cmd)$/i;
    var trailingDotsAndSpacesRegExp = /[.\s]+$/;
    function detectShebang(parsed) {
      parsed.file = resolveCommand(parsed);
      const shebang = parsed.file && readShebang(parsed.file);
      if (shebang) {
        parsed.args.unshift(parsed.file);
        parsed.command = shebang;
        return resolveCommand(parsed);
      }
      return parsed.file;
    }
    function isBatchFile(parsed, commandFile) {
      if (commandFile) {
        return isBatchFileRegExp.test(commandFile.replace(trailingDotsAndSpacesRegExp, ""));
      }
      const command = parsed.command.replace(trailingDotsAndSpacesRegExp, "");
      const file = command !== parsed.command ? resolveCommand(Object.assign({}, parsed, { command })) : null;
      return isBatchFileRegExp.test(file || command);
    }
    function parseNonShell(parsed) {
      if (!isWin) {
        return parsed;
      }
      parsed.command = parsed.command.replace(/"/g, "");
      const commandFile = detectShebang(parsed);
      const needsShell = !isExecutableRegExp.test(commandFile);
      if (parsed.options.forceShell || needsShell) {
        parsed.command = path3.normalize(parsed.command);
        if (isBatchFile(parsed, commandFile)) {
          parsed.command = escape.batchCommand(commandFile ? path3.normalize(commandFile) : parsed.command);
          parsed.args = parsed.args.map((arg) => escape.batchArgument(arg));
        } else {
          parsed.command = escape.command(parsed.command);
          parsed.args = parsed.args.map((arg) => escape.argument(arg));
        }
        const shellCommand = [parsed.command].concat(parsed.args).join(" ");
        parsed.args = ["/d", "/e:on", "/v:off", "/s", "/c", `"${shellCommand}"`];
        parsed.command = process.env.comspec || "cmd.exe";
        parsed.options.windowsVerbatimArguments = true;
      }
      return parsed;
    }
    function parse(command, args2, options2) {
      if (args2 && !Array.isArray(args2)) {
        options2 = args2;
        args2 = null;
      }
      args2 = args2 ? args2.slice(0) : [];
      options2 = Object.assign({}, options2);
      const parsed = {
        command,
        args: args2,
        options: options2,
        file: void 0,
        original: {
          command,
          args: args2
        }
      };
      return options2.shell ? parsed : parseNonShell(parsed);
    }
    module2.exports = parse;
  }
});

// node_modules/cross-spawn/lib/enoent.js
var require_enoent = __commonJS({
  "node_modules/cross-spawn/lib/enoent.js"(exports2, module2) {
    "use strict";
    var isWin = process.platform === "win32";
    function notFoundError(original, syscall) {
      return Object.assign(new Error(`${syscall} ${original.command} ENOENT`), {
        code: "ENOENT",
        errno: "ENOENT",
        syscall: `${syscall} ${original.command}`,
        path: original.command,
        spawnargs: original.args
      });
    }
    function hookChildProcess(cp, parsed) {
      if (!isWin) {
        return;
      }
      const originalEmit = cp.emit;
      cp.emit = function(name, arg1) {
        if (name === "exit") {
          const err = verifyENOENT(arg1, parsed);
          if (err) {
            return originalEmit.call(cp, "error", err);
          }
        }
        return originalEmit.apply(cp, arguments);
      };
    }
    function verifyENOENT(status, parsed) {
      if (isWin && status === 1 && !parsed.file) {
        return notFoundError(parsed.original, "spawn");
      }
      return null;
    }
    function verifyENOENTSync(status, parsed) {
      if (isWin && status === 1 && !parsed.file) {
        return notFoundError(parsed.original, "spawnSync");
      }
      return null;
    }
    module2.exports = {
      hookChildProcess,
      verifyENOENT,
      verifyENOENTSync,
      notFoundError
    };
  }
});

// node_modules/cross-spawn/index.js
var require_cross_spawn = __commonJS({
  "node_modules/cross-spawn/index.js"(exports2, module2) {
    "use strict";
    var cp = require("child_process");
    var parse = require_parse();
    var enoent = require_enoent();
    function spawn3(command, args2, options2) {
      const parsed = parse(command, args2, options2);
      const spawned = cp.spawn(parsed.command, parsed.args, parsed.options);
      enoent.hookChildProcess(spawned, parsed);
      return spawned;
    }
    function spawnSync(command, args2, options2) {
      const parsed = parse(command, args2, options2);
      const result = cp.spawnSync(parsed.command, parsed.args, parsed.options);
      result.error = result.error || enoent.verifyENOENTSync(result.status, parsed);
      return result;
    }
    module2.exports = spawn3;
    module2.exports.spawn = spawn3;
    module2.exports.sync = spawnSync;
    module2.exports._parse = parse;
    module2.exports._enoent = enoent;
  }
});

// js/codex/driver.ts
var import_node_fs3 = __toESM(require("node:fs"));
var import_node_readline = __toESM(require("node:readline"));

// js/spawn.ts
var import_cross_spawn = __toESM(require_cross_spawn());

// js/codex/core.ts
var import_node_fs2 = __toESM(require("node:fs"));
var import_node_path2 = __toESM(require("node:path"));

// js/node-machine.ts
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));

// js/family.ts
var family = `
children() {
  if [ -e /proc/self/status ]; then grep -ls "^PPid:.$1\\$" /proc/[0-9]*/status | cut -d/ -f3; else pgrep -P "$1"; fi
}
family() { for pid; do echo "$pid -$pid"; family $(children "$pid"); done; }
`;

// js/watchdog.ts
var watchdog = `${family}
while read -r line; do watched=$line; done
[ -n "$watched" ] || exit 0
for pid in $watched; do kill -s STOP -- "-$pid"; done
kill -s KILL -- $(family $watched)
`;
var options = { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } };
var watched = /* @__PURE__ */ new Set();
var input;
function startWatchdog() {
  if (input) return;
  const { spawn: spawn3 } = require("node:child_process");
  const shell2 = spawn3("/bin/sh", ["-c", watchdog], { ...options, stdio: ["pipe", "ignore", "ignore"], detached: true });
  const forget = () => input = void 0;
  shell2.on("error", forget).on("exit", forget).unref();
  input = shell2.stdin.on("error", () => {
  });
  input.unref?.();
}
function watch(child, pid) {
  const tell2 = () => input?.write(`${[...watched].join(" ")}
`);
  watched.add(pid);
  tell2();
  child.on("exit", () => {
    watched.delete(pid);
    tell2();
  });
  const targets = /* @__PURE__ */ new Set([-pid]);
  return (signal) => {
    if (watched.has(pid)) for (const target of groupsBelow(pid)) targets.add(target);
    for (const target of targets) {
      try {
        process.kill(target, signal);
      } catch {
      }
    }
  };
}
function groupsBelow(pid) {
  const { spawnSync } = require("node:child_process");
  const { stdout } = spawnSync("/bin/sh", ["-c", `${family}family ${pid}`], { ...options, encoding: "utf8" });
  return (stdout?.match(/-\d+/g) ?? []).map(Number);
}

// js/node-machine.ts
var isWindows = process.platform === "win32";
var writeFlags = { overwrite: "w", createNew: "wx", append: "a" };
function nodeMachine(packageRoot, node) {
  return {
    facts: {
      pid: process.pid,
      platform: isWindows ? "windows" : process.platform === "darwin" ? "macos" : "linux",
      home: (isWindows ? process.env.USERPROFILE : process.env.HOME) ?? require("node:os").homedir(),
      packageRoot,
      node,
      env: { ...process.env }
    },
    timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "",
    after(ms, wake) {
      const timer = setTimeout(wake, ms);
      return () => clearTimeout(timer);
    },
    read: (file) => import_node_fs.default.readFileSync(file),
    write(file, bytes, { mode, permissions }) {
      import_node_fs.default.mkdirSync(import_node_path.default.dirname(file), { recursive: true });
      import_node_fs.default.writeFileSync(file, bytes, { flag: writeFlags[mode], mode: permissions ?? 438 });
    },
    sync(file) {
      const handle = import_node_fs.default.openSync(file, isWindows ? "r+" : "r");
      try {
        import_node_fs.default.fsyncSync(handle);
      } finally {
        import_node_fs.default.closeSync(handle);
      }
    },
    rename: (from, to) => import_node_fs.default.renameSync(from, to),
    hardLink: (file, name) => import_node_fs.default.linkSync(file, name),
    remove: (file) => import_node_fs.default.lstatSync(file).isDirectory() ? import_node_fs.default.rmdirSync(file) : import_node_fs.default.unlinkSync(file),
    list: (dir) => import_node_fs.default.readdirSync(dir, { withFileTypes: true }).map((e) => ({ name: e.name, kind: kindOf(e) })),
    stat(file) {
      const stat = import_node_fs.default.statSync(file);
      return { kind: kindOf(stat), size: stat.size, mtimeMs: stat.mtimeMs, permissions: stat.mode & 511 };
    },
    realPath: (file) => import_node_fs.default.realpathSync.native(file),
    spawn: (command) => spawn2(packageRoot, command),
    async spawnDetached(command, log) {
      import_node_fs.default.mkdirSync(import_node_path.default.dirname(log), { recursive: true });
      const output = import_node_fs.default.openSync(log, "a", 384);
      const child = start(packageRoot, command, ["ignore", output, output], true);
      import_node_fs.default.closeSync(output);
      child.unref();
      return started(child);
    },
    isAlive(pid) {
      try {
        return process.kill(pid, 0);
      } catch (error) {
        return error.code !== "ESRCH";
      }
    },
    signalTree,
    listen: (address, port) => require(`${packageRoot}/lib/listen.cjs`).listen(address, port)
  };
}
function kindOf(entry) {
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : "other";
}
function start(packageRoot, command, stdio, detached) {
  const [program2 = "", ...args2] = command.argv;
  const env = Object.fromEntries(Object.entries({ ...process.env, ...command.env }).filter(([, v]) => v !== null));
  const options2 = { cwd: command.cwd, env, stdio, detached, windowsHide: true };
  const starter = isWindows ? require(`${packageRoot}/lib/spawn.cjs`) : require("node:child_process");
  return starter.spawn(program2, args2, {
    ...options2,
    windowsVerbatimArguments: program2 === "cmd"
  });
}
function started(child) {
  return new Promise((resolve, reject) => child.on("error", reject).on("spawn", () => resolve(child.pid ?? 0)));
}
async function spawn2(packageRoot, command) {
  const isWatched = command.diesWithUs && !isWindows;
  if (isWatched) startWatchdog();
  const child = start(packageRoot, command, "pipe", !isWindows);
  const signalFamily = isWatched && child.pid ? watch(child, child.pid) : void 0;
  const events = [];
  let wake = () => {
  };
  const push = (event) => {
    events.push(event);
    wake();
  };
  child.stdout?.setEncoding("utf8").on("data", (text) => push({ type: "stdout", text }));
  child.stderr?.setEncoding("utf8").on("data", (text) => push({ type: "stderr", text }));
  child.on("close", (code) => push({ type: "exit", code }));
  child.on("exit", (code) => setTimeout(() => setImmediate(push, { type: "exit", code }), 1e3).unref());
  const feed = () => child.stdin?.writableEnded || child.stdin?.on("error", () => {
  }).end(command.stdin);
  if (!command.stdin) feed();
  const pid = await started(child);
  return {
    pid,
    async next() {
      feed();
      while (events.length === 0) await new Promise((resolve) => wake = resolve);
      return events.shift();
    },
    signal: signalFamily ?? ((signal) => signalTree(pid, signal))
  };
}
function signalTree(pid, signal) {
  try {
    if (isWindows) require("node:child_process").spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, signal);
  } catch {
  }
}

// js/v8-flags.ts
function setV8Flags(flags) {
  v8().setFlagsFromString(flags);
}
function compileLazily() {
  setV8Flags("--no-wasm-tier-up --no-wasm-dynamic-tiering --wasm-lazy-validation");
}
function v8() {
  try {
    process.noDeprecation = true;
    return process.binding("v8");
  } catch {
    return require("node:v8");
  }
}

// js/codex/core.ts
var lib = import_node_path2.default.dirname(__dirname);
compileLazily();
var core = require(`${lib}/core.cjs`);
core.initSync({ module: import_node_fs2.default.readFileSync(`${lib}/core.wasm`) });
var machine = nodeMachine(import_node_path2.default.dirname(lib), process.execPath);

// js/codex/tools.ts
var import_node_child_process = require("node:child_process");
var MOST_CHARACTERS = 4e4;
var MOST_BYTES_HELD = 64 << 20;
var guard;
async function useTool(tool, input2, orders2, ending2) {
  guard ??= new core.CodexGuard(machine, orders2.guard);
  const refusal = await guard.refusal(tool, JSON.stringify(input2));
  if (refusal !== void 0) return { text: refusal, failed: true, denied: true };
  const result = tool === "shell" ? await shell(input2, orders2, ending2) : await fileTool(tool, input2, orders2);
  return { ...result, text: withoutMiddle(shownOf(result, tool, guard)) };
}
function shownOf({ text, matches }, tool, guard2) {
  if (tool === "shell") return guard2.withoutClosedMatches(text);
  const shown = matches?.filter(({ places }) => places.every((place) => guard2.shows(place)));
  return shown?.map(({ line }) => line).join("\n") || text;
}
async function shell(input2, orders2, signal) {
  const { command, timeoutSeconds } = input2;
  if (typeof command !== "string" || !command.trim()) return { text: "Give a command.", failed: true };
  const asked = Math.min(Math.ceil(Number(timeoutSeconds) * 1e3), 2 ** 31 - 1);
  const timeout = asked > 0 ? asked : Number(orders2.shellMilliseconds);
  const { stdout, stderr, code, wasEnded } = await run([...orders2.shell, command], "", orders2, { timeout, signal });
  const ending2 = wasEnded ? "It was ended before it finished." : `Exit code ${code}.`;
  return { text: `${stdout}${stderr}
${ending2}`.trimStart(), failed: code !== 0 };
}
async function fileTool(tool, input2, orders2) {
  const call = { tool, input: input2 };
  const timeout = Number(orders2.shellMilliseconds);
  const { stdout, stderr } = await run(orders2.fileTool, JSON.stringify(call), orders2, { timeout });
  try {
    const result = JSON.parse(stdout);
    return result.failed ? { ...result, text: result.text + stderr } : result;
  } catch {
    return { text: stderr || "The tool gave no answer.", failed: true };
  }
}
function run([program2 = "", ...args2], stdin, { dir }, limits) {
  return new Promise((resolve) => {
    const options2 = { ...limits, cwd: dir, env: { ...process.env, PWD: dir }, maxBuffer: MOST_BYTES_HELD };
    const child = (0, import_node_child_process.execFile)(
      program2,
      args2,
      { ...options2, encoding: "utf8" },
      (error, stdout, stderr) => resolve({ stdout, stderr, code: error ? error.code ?? 1 : 0, wasEnded: error?.killed === true })
    );
    child.stdin?.on("error", () => {
    }).end(stdin);
  }).catch((error) => ({ stdout: "", stderr: error.message, code: 126, wasEnded: false }));
}
function withoutMiddle(text) {
  if (text.length <= MOST_CHARACTERS) return text;
  const half = MOST_CHARACTERS / 2;
  const cut = `${text.slice(0, half)}
[\u2026 ${text.length - MOST_CHARACTERS} characters left out \u2026]
${text.slice(-half)}`;
  return Buffer.from(cut).toString();
}

// js/codex/driver.ts
var orders = JSON.parse(import_node_fs3.default.readFileSync(0, "utf8"));
var [program = "", ...args] = orders.argv;
var codex = (0, import_cross_spawn.spawn)(program, args, { stdio: ["pipe", "pipe", "inherit"] });
var ending = new AbortController();
var session = new core.CodexSession(orders.purpose);
codex.stdin.on("error", () => {
});
codex.on("error", (error) => tell(() => session.breakOff(`\`${program}\` did not start (${error.message})`)));
codex.on("close", () => ending.abort());
import_node_readline.default.createInterface({ input: codex.stdout }).on("line", (line) => tell(() => session.hear(line)));
session.takeEffects().forEach(carryOut);
function tell(news) {
  news();
  session.takeEffects().forEach(carryOut);
}
function carryOut(effect) {
  switch (effect.type) {
    case "send":
      codex.stdin.write(effect.line);
      break;
    case "print":
      process.stdout.write(effect.line);
      break;
    case "useTool":
      if (!orders.tools) break;
      void useTool(effect.tool, JSON.parse(effect.input), orders.tools, ending.signal).then(
        (result) => tell(() => session.toolEnded(effect.call, result))
      );
      break;
    case "hold":
      setTimeout(() => tell(() => session.release(effect.call)), effect.ms).unref();
      break;
    case "end":
      ending.abort();
      codex.stdin.end();
      codex.kill();
  }
}

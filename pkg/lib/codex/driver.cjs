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
    var fs3 = require("fs");
    function checkPathExt(path4, options) {
      var pathext = options.pathExt !== void 0 ? options.pathExt : process.env.PATHEXT;
      if (!pathext) {
        return true;
      }
      pathext = pathext.split(";");
      if (pathext.indexOf("") !== -1) {
        return true;
      }
      for (var i = 0; i < pathext.length; i++) {
        var p = pathext[i].toLowerCase();
        if (p && path4.substr(-p.length).toLowerCase() === p) {
          return true;
        }
      }
      return false;
    }
    function checkStat(stat, path4, options) {
      if (!stat.isSymbolicLink() && !stat.isFile()) {
        return false;
      }
      return checkPathExt(path4, options);
    }
    function isexe(path4, options, cb) {
      fs3.stat(path4, function(er, stat) {
        cb(er, er ? false : checkStat(stat, path4, options));
      });
    }
    function sync(path4, options) {
      return checkStat(fs3.statSync(path4), path4, options);
    }
  }
});

// node_modules/isexe/mode.js
var require_mode = __commonJS({
  "node_modules/isexe/mode.js"(exports2, module2) {
    module2.exports = isexe;
    isexe.sync = sync;
    var fs3 = require("fs");
    function isexe(path4, options, cb) {
      fs3.stat(path4, function(er, stat) {
        cb(er, er ? false : checkStat(stat, options));
      });
    }
    function sync(path4, options) {
      return checkStat(fs3.statSync(path4), options);
    }
    function checkStat(stat, options) {
      return stat.isFile() && checkMode(stat, options);
    }
    function checkMode(stat, options) {
      var mod = stat.mode;
      var uid = stat.uid;
      var gid = stat.gid;
      var myUid = options.uid !== void 0 ? options.uid : process.getuid && process.getuid();
      var myGid = options.gid !== void 0 ? options.gid : process.getgid && process.getgid();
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
    var fs3 = require("fs");
    var core;
    if (process.platform === "win32" || global.TESTING_WINDOWS) {
      core = require_windows();
    } else {
      core = require_mode();
    }
    module2.exports = isexe;
    isexe.sync = sync;
    function isexe(path4, options, cb) {
      if (typeof options === "function") {
        cb = options;
        options = {};
      }
      if (!cb) {
        if (typeof Promise !== "function") {
          throw new TypeError("callback not provided");
        }
        return new Promise(function(resolve, reject) {
          isexe(path4, options || {}, function(er, is) {
            if (er) {
              reject(er);
            } else {
              resolve(is);
            }
          });
        });
      }
      core(path4, options || {}, function(er, is) {
        if (er) {
          if (er.code === "EACCES" || options && options.ignoreErrors) {
            er = null;
            is = false;
          }
        }
        cb(er, is);
      });
    }
    function sync(path4, options) {
      try {
        return core.sync(path4, options || {});
      } catch (er) {
        if (options && options.ignoreErrors || er.code === "EACCES") {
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
    var isWindows = process.platform === "win32" || process.env.OSTYPE === "cygwin" || process.env.OSTYPE === "msys";
    var path4 = require("path");
    var COLON = isWindows ? ";" : ":";
    var isexe = require_isexe();
    var getNotFoundError = (cmd) => Object.assign(new Error(`not found: ${cmd}`), { code: "ENOENT" });
    var getPathInfo = (cmd, opt) => {
      const colon = opt.colon || COLON;
      const pathEnv = cmd.match(/\//) || isWindows && cmd.match(/\\/) ? [""] : [
        // windows always checks the cwd first
        ...isWindows ? [process.cwd()] : [],
        ...(opt.path || process.env.PATH || /* istanbul ignore next: very unusual */
        "").split(colon)
      ];
      const pathExtExe = isWindows ? opt.pathExt || process.env.PATHEXT || ".EXE;.CMD;.BAT;.COM" : "";
      const pathExt = isWindows ? pathExtExe.split(colon) : [""];
      if (isWindows) {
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
        const pCmd = path4.join(pathPart, cmd);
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
        const pCmd = path4.join(pathPart, cmd);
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
    var pathKey = (options = {}) => {
      const environment = options.env || process.env;
      const platform = options.platform || process.platform;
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
    var path4 = require("path");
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
          pathExt: withoutPathExt ? path4.delimiter : getPathExt(env)
        });
      } catch (e) {
      } finally {
        if (shouldSwitchCwd) {
          process.chdir(cwd);
        }
      }
      if (resolved) {
        resolved = path4.resolve(hasCustomCwd ? parsed.options.cwd : "", resolved);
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
      const [path4, argument] = match[0].replace(/#! ?/, "").split(" ");
      const binary = path4.split("/").pop();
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
    var fs3 = require("fs");
    var shebangCommand = require_shebang_command();
    function readShebang(command) {
      const size = 150;
      const buffer = Buffer.alloc(size);
      let fd;
      try {
        fd = fs3.openSync(command, "r");
        fs3.readSync(fd, buffer, 0, size, 0);
      } catch (e) {
      } finally {
        if (fd !== void 0) {
          try {
            fs3.closeSync(fd);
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
    var path4 = require("path");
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
        parsed.command = path4.normalize(parsed.command);
        if (isBatchFile(parsed, commandFile)) {
          parsed.command = escape.batchCommand(commandFile ? path4.normalize(commandFile) : parsed.command);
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
    function parse(command, args2, options) {
      if (args2 && !Array.isArray(args2)) {
        options = args2;
        args2 = null;
      }
      args2 = args2 ? args2.slice(0) : [];
      options = Object.assign({}, options);
      const parsed = {
        command,
        args: args2,
        options,
        file: void 0,
        original: {
          command,
          args: args2
        }
      };
      return options.shell ? parsed : parseNonShell(parsed);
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
    function spawn2(command, args2, options) {
      const parsed = parse(command, args2, options);
      const spawned = cp.spawn(parsed.command, parsed.args, parsed.options);
      enoent.hookChildProcess(spawned, parsed);
      return spawned;
    }
    function spawnSync(command, args2, options) {
      const parsed = parse(command, args2, options);
      const result = cp.spawnSync(parsed.command, parsed.args, parsed.options);
      result.error = result.error || enoent.verifyENOENTSync(result.status, parsed);
      return result;
    }
    module2.exports = spawn2;
    module2.exports.spawn = spawn2;
    module2.exports.sync = spawnSync;
    module2.exports._parse = parse;
    module2.exports._enoent = enoent;
  }
});

// js/codex/driver.ts
var import_node_fs2 = __toESM(require("node:fs"));
var import_node_readline = __toESM(require("node:readline"));
var import_promises = require("node:timers/promises");

// js/spawn.ts
var import_cross_spawn = __toESM(require_cross_spawn());

// js/codex/tools.ts
var import_node_child_process = require("node:child_process");
var import_node_os = __toESM(require("node:os"));
var import_node_path3 = __toESM(require("node:path"));

// js/codex/denied.ts
var import_node_path2 = __toESM(require("node:path"));

// js/sandbox/real-place.ts
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));
function realPlace(file) {
  if (import_node_fs.default.existsSync(file)) return import_node_fs.default.realpathSync(file);
  const folder = realPlace(import_node_path.default.dirname(file));
  const isBelowAFile = import_node_fs.default.existsSync(folder) && !import_node_fs.default.statSync(folder).isDirectory();
  if (!folder || isBelowAFile || import_node_fs.default.lstatSync(file, { throwIfNoEntry: false })) return "";
  return import_node_path.default.join(folder, import_node_path.default.basename(file));
}

// js/codex/denied.ts
function matcher(regexes) {
  const patterns = regexes.map((regex) => new RegExp(regex, "i"));
  return (file) => patterns.some((pattern) => pattern.test(file.replaceAll(import_node_path2.default.sep, "/")));
}
function isDenied(regexes, file) {
  if (regexes.length === 0) return false;
  const matches = matcher(regexes);
  try {
    return matches(file) || matches(realPlace(file));
  } catch {
    return false;
  }
}

// js/codex/tools.ts
var MOST_CHARACTERS = 4e4;
var MOST_BYTES_HELD = 64 << 20;
async function useTool(tool, input, orders2, ending2) {
  const result = tool === "shell" ? await shell(input, orders2, ending2) : await fileTool(tool, input, orders2);
  return { ...result, text: withoutMiddle(result.text) };
}
async function shell(input, orders2, signal) {
  const { command, timeoutSeconds } = input;
  if (typeof command !== "string" || !command.trim()) return { text: "Give a command.", failed: true };
  if (orders2.allowedLines && !new RegExp(orders2.allowedLines).test(command.trim())) {
    return { text: "Without the sandbox, that command is not allowed.", failed: true, denied: true };
  }
  if (printsDeniedFile(command, orders2)) {
    return { text: "That command names a file that is closed to you.", failed: true, denied: true };
  }
  const asked = Math.min(Math.ceil(Number(timeoutSeconds) * 1e3), 2 ** 31 - 1);
  const timeout = asked > 0 ? asked : Number(orders2.shellMilliseconds);
  const { stdout, stderr, code, wasEnded } = await run([...orders2.shell, command], "", orders2, { timeout, signal });
  const ending2 = wasEnded ? "It was ended before it finished." : `Exit code ${code}.`;
  return { text: `${withoutDeniedMatches(stdout, orders2)}${stderr}
${ending2}`.trimStart(), failed: code !== 0 };
}
function printsDeniedFile(line, { dir, denied }) {
  const printers = line.split(/[;&|\n]/).filter((command) => new RegExp(denied.filePrinters).test(command));
  const words = printers.flatMap((command) => command.match(/"[^"]*"|'[^']*'|[^\s"'`()<>:]+/g) ?? []);
  const placeOf = (word) => import_node_path3.default.resolve(dir, word.replaceAll(/["']/g, "").replace(/^(~|\$HOME)(?=\/)/, import_node_os.default.homedir()));
  const operands = words.filter((word) => !/^["']?[-!]/.test(word));
  return operands.some((word) => isDenied(denied.unreadable, placeOf(word)));
}
function withoutDeniedMatches(output, { dir, denied }) {
  if (denied.unreadable.length === 0) return output;
  const isUnreadable = matcher(denied.unreadable);
  const isFromDeniedFile = (line) => {
    const file = line.match(/^(\S{1,500}?)(?::|-\d+-)/)?.[1];
    return file !== void 0 && isUnreadable(import_node_path3.default.resolve(dir, file));
  };
  return output.split("\n").filter((line) => !isFromDeniedFile(line)).join("\n");
}
async function fileTool(tool, input, orders2) {
  const call = { tool, input, fence: orders2.fence, denied: orders2.denied };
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
    const options = { ...limits, cwd: dir, env: { ...process.env, PWD: dir }, maxBuffer: MOST_BYTES_HELD };
    const child = (0, import_node_child_process.execFile)(
      program2,
      args2,
      { ...options, encoding: "utf8" },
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
var LONGEST_HOLD_MS = 6e4;
var orders = JSON.parse(import_node_fs2.default.readFileSync(0, "utf8"));
var [program = "", ...args] = orders.argv;
var codex = (0, import_cross_spawn.spawn)(program, args, { stdio: ["pipe", "pipe", "inherit"] });
var send = (message) => codex.stdin.write(`${JSON.stringify(message)}
`);
var print = (type, fields) => process.stdout.write(`${JSON.stringify({ type, ...fields })}
`);
var awaited = [];
var ending = new AbortController();
var openResponse;
var usdOfResponses = 0;
var usd = 0;
codex.stdin.on("error", () => {
});
codex.on("error", (error) => print("broken", { message: `\`${program}\` did not start (${error.message})` }));
codex.on("close", () => ending.abort());
import_node_readline.default.createInterface({ input: codex.stdout }).on("line", (line) => {
  if (ending.signal.aborted || !line.startsWith("{")) return;
  const message = JSON.parse(line);
  if (!message.method) awaited[message.id ?? -1]?.(message);
  else if (orders.task) follow(message, orders.task);
});
begin().catch((error) => {
  print("broken", { message: error.message });
  end();
});
async function begin() {
  const clientInfo = { name: "thirdshift", version: orders.version };
  await ask("initialize", { clientInfo, capabilities: { experimentalApi: true } });
  send({ method: "initialized" });
  if (orders.task) {
    const { thread } = await ask("thread/start", orders.task.thread);
    await ask("turn/start", { ...orders.task.turn, threadId: thread.id });
    return;
  }
  const answers = await Promise.all(orders.questions.map(({ method, params }) => ask(method, params)));
  print("answers", { answers: Object.assign({}, ...answers) });
  end();
}
async function ask(method, params) {
  const { result, error } = await new Promise((resolve) => {
    send({ id: awaited.length, method, params });
    awaited.push(resolve);
  });
  if (error) throw new Error(`${method} failed: ${error.message}`);
  return result;
}
function follow({ id, method, params = {} }, task) {
  switch (method) {
    case "rawResponseItem/completed":
      if (params.item?.type.endsWith("_call")) openResponse ??= new AbortController();
      break;
    case "rawResponse/completed":
      usdOfResponses += priceOf(params.usage, task);
      count(usdOfResponses, task);
      openResponse?.abort();
      openResponse = void 0;
      break;
    // It comes later than a response's own count, and serves where Codex leaves that out.
    case "thread/tokenUsage/updated":
      count(priceOf(params.tokenUsage?.total, task), task);
      break;
    case "item/tool/call":
      void answerTool(id, params, task);
      break;
    case "item/completed":
      if (params.item?.type === "agentMessage") print("said", { text: params.item.text });
      break;
    case "account/rateLimits/updated":
      print("limits", { limits: params.rateLimits });
      break;
    case "turn/completed":
      print("ended", { error: params.turn?.error });
      end();
      break;
    default:
      if (id !== void 0) send({ id, error: { code: -32601, message: "Nobody is there to answer." } });
  }
}
async function answerTool(id, call, task) {
  const { tool = "", arguments: input = {} } = call;
  const { text, image, failed, denied = false } = await useTool(tool, input, task.tools, ending.signal);
  print("used", { tool, input, denied, output: text });
  if (openResponse) await (0, import_promises.setTimeout)(LONGEST_HOLD_MS, null, { signal: openResponse.signal, ref: false }).catch(() => {
  });
  const content = image ? { type: "inputImage", imageUrl: image } : { type: "inputText", text };
  if (!ending.signal.aborted) send({ id, result: { success: !failed, contentItems: [content] } });
}
function priceOf(tokens, task) {
  const prices = Object.entries(task.usdPerToken);
  return prices.reduce((sum, [kind, price]) => sum + price * (tokens?.[kind] ?? 0), 0);
}
function count(total, task) {
  const wasAtLimit = usd >= task.usd;
  if (total <= usd + 1e-9) return;
  usd = total;
  print("spent", { usd });
  if (usd >= task.usd && (openResponse || wasAtLimit)) end();
}
function end() {
  ending.abort();
  codex.stdin.end();
  codex.kill();
}

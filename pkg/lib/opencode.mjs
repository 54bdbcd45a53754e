import { createRequire } from "node:module";
const require = createRequire(import.meta.url);
var __require = /* @__PURE__ */ ((x) => typeof require !== "undefined" ? require : typeof Proxy !== "undefined" ? new Proxy(x, {
  get: (a, b) => (typeof require !== "undefined" ? require : a)[b]
}) : x)(function(x) {
  if (typeof require !== "undefined") return require.apply(this, arguments);
  throw Error('Dynamic require of "' + x + '" is not supported');
});

// js/opencode.ts
import fs2 from "node:fs";
import path2 from "node:path";
import { fileURLToPath } from "node:url";

// js/fail-open.ts
var FailOpen = class {
  #warn;
  #failure;
  #waiting = /* @__PURE__ */ new Set();
  constructor(warn) {
    this.#warn = warn;
  }
  crashed = (cause) => {
    if (this.#failure) return;
    this.#failure = `Thirdshift is off until the next start: ${String(cause).replace(/\s+/g, " ")}. If this repeats, reinstall it.`;
    for (const release of this.#waiting) release(void 0);
    this.#warn(this.#failure);
  };
  /** Once the core has failed, repeats the warning and throws it. */
  refuseIfOff() {
    if (!this.#failure) return;
    this.#warn(this.#failure);
    throw new Error(this.#failure);
  }
  /** What `work` returns, or undefined once the core has failed. */
  now(work) {
    try {
      return this.#failure ? void 0 : work();
    } catch (error) {
      return void this.crashed(error);
    }
  }
  later(work) {
    const promise = this.now(work);
    if (!promise) return void 0;
    return new Promise((resolve) => {
      this.#waiting.add(resolve);
      promise.then(resolve, this.crashed).finally(() => this.#waiting.delete(resolve));
    });
  }
};

// js/generated/core.js
var BacklogWorkspace = class _BacklogWorkspace {
  static __wrap(ptr) {
    const obj = Object.create(_BacklogWorkspace.prototype);
    obj.__wbg_ptr = ptr;
    BacklogWorkspaceFinalization.register(obj, obj.__wbg_ptr, obj);
    return obj;
  }
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    BacklogWorkspaceFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_backlogworkspace_free(ptr, 0);
  }
  /**
   * @param {BacklogFilter} filter
   * @returns {BoardModel}
   */
  board(filter) {
    const ret = wasm.backlogworkspace_board(this.__wbg_ptr, filter);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return takeFromExternrefTable0(ret[0]);
  }
  /**
   * The bytes that a save would write.
   * @param {string} path
   * @returns {Uint8Array}
   */
  bytes(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_bytes(this.__wbg_ptr, ptr0, len0);
    var v2 = getArrayU8FromWasm0(ret[0], ret[1]).slice();
    wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
    return v2;
  }
  /**
   * @param {CardState} column
   * @param {number[]} rows
   * @returns {CardModel[]}
   */
  cards(column, rows) {
    const ptr0 = passArray32ToWasm0(rows, wasm.__wbindgen_malloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_cards(this.__wbg_ptr, column, ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return takeFromExternrefTable0(ret[0]);
  }
  /**
   * @param {string} path
   * @returns {number}
   */
  combine(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_combine(this.__wbg_ptr, ptr0, len0);
    return ret >>> 0;
  }
  /**
   * @param {string} path
   * @param {number} position
   * @param {string} typed
   * @returns {EditorCompletion[]}
   */
  completions(path3, position, typed) {
    const val3 = +position;
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(typed, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len1 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr1) {
        wasm.__wbindgen_free(ptr1, len1 * 1, 1);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    const ret = wasm.backlogworkspace_completions(this.__wbg_ptr, ptr0, len0, val3, ptr1, len1);
    return ret;
  }
  /**
   * @param {string} key
   * @returns {DetailModel | null}
   */
  detail(key) {
    const ptr0 = passStringToWasm0(key, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_detail(this.__wbg_ptr, ptr0, len0);
    return ret;
  }
  /**
   * @param {string} path
   */
  discard(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.backlogworkspace_discard(this.__wbg_ptr, ptr0, len0);
  }
  /**
   * @param {string} path
   * @param {EditorChange[]} changes
   */
  edit(path3, changes) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_edit(this.__wbg_ptr, ptr0, len0, changes);
    if (ret[1]) {
      throw takeFromExternrefTable0(ret[0]);
    }
  }
  /**
   * @param {string} path
   * @param {string} held
   * @returns {EditorChange[]}
   */
  editorChanges(path3, held) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(held, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len1 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr1) {
        wasm.__wbindgen_free(ptr1, len1 * 1, 1);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    const ret = wasm.backlogworkspace_editorChanges(this.__wbg_ptr, ptr0, len0, ptr1, len1);
    return ret;
  }
  /**
   * @param {string} path
   * @returns {string | undefined}
   */
  editorText(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_editorText(this.__wbg_ptr, ptr0, len0);
    let v2;
    if (ret[0] !== 0) {
      v2 = getStringFromWasm0(ret[0], ret[1]);
      wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
    }
    return v2;
  }
  /**
   * @param {Snapshot} snapshot
   */
  follow(snapshot) {
    const ret = wasm.backlogworkspace_follow(this.__wbg_ptr, snapshot);
    if (ret[1]) {
      throw takeFromExternrefTable0(ret[0]);
    }
  }
  /**
   * @param {BacklogFilter} filter
   * @param {string | null} [selected]
   * @returns {GraphModel}
   */
  graph(filter, selected) {
    var ptr0 = isLikeNone(selected) ? 0 : passStringToWasm0(selected, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    var len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_graph(this.__wbg_ptr, filter, ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return takeFromExternrefTable0(ret[0]);
  }
  /**
   * @param {string} path
   * @returns {boolean}
   */
  has(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_has(this.__wbg_ptr, ptr0, len0);
    return ret !== 0;
  }
  /**
   * @param {Snapshot} snapshot
   */
  constructor(snapshot) {
    const ret = wasm.backlogworkspace_new(snapshot);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    this.__wbg_ptr = ret[0];
    BacklogWorkspaceFinalization.register(this, this.__wbg_ptr, this);
    return this;
  }
  /**
   * @returns {string[]}
   */
  paths() {
    const ret = wasm.backlogworkspace_paths(this.__wbg_ptr);
    return ret;
  }
  /**
   * @param {string | null | undefined} path
   * @param {number} limit
   * @returns {EditorProblem[]}
   */
  problems(path3, limit) {
    const val2 = +limit;
    var ptr0 = isLikeNone(path3) ? 0 : passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    var len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_problems(this.__wbg_ptr, ptr0, len0, val2);
    return ret;
  }
  /**
   * @returns {string}
   */
  project() {
    let deferred1_0;
    let deferred1_1;
    try {
      const ret = wasm.backlogworkspace_project(this.__wbg_ptr);
      deferred1_0 = ret[0];
      deferred1_1 = ret[1];
      return getStringFromWasm0(ret[0], ret[1]);
    } finally {
      wasm.__wbindgen_free(deferred1_0, deferred1_1, 1);
    }
  }
  repairSafely() {
    wasm.backlogworkspace_repairSafely(this.__wbg_ptr);
  }
  /**
   * @param {number} problem
   */
  repair(problem) {
    wasm.backlogworkspace_repair(this.__wbg_ptr, problem);
  }
  /**
   * @param {string} path
   */
  revert(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.backlogworkspace_revert(this.__wbg_ptr, ptr0, len0);
  }
  /**
   * The body of the request that saves a file, if it has unsaved edits.
   * @param {string} path
   * @returns {string | undefined}
   */
  saveRequest(path3) {
    const ptr0 = passStringToWasm0(path3, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_saveRequest(this.__wbg_ptr, ptr0, len0);
    let v2;
    if (ret[0] !== 0) {
      v2 = getStringFromWasm0(ret[0], ret[1]);
      wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
    }
    return v2;
  }
  /**
   * Takes what `saveRequest` gave.
   * @param {string} request
   */
  saved(request) {
    const ptr0 = passStringToWasm0(request, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.backlogworkspace_saved(this.__wbg_ptr, ptr0, len0);
    if (ret[1]) {
      throw takeFromExternrefTable0(ret[0]);
    }
  }
  supposeNothing() {
    wasm.backlogworkspace_supposeNothing(this.__wbg_ptr);
  }
  /**
   * @param {string} key
   * @param {boolean} is_shipped
   */
  suppose(key, is_shipped) {
    const val2 = +is_shipped;
    const ptr0 = passStringToWasm0(key, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.backlogworkspace_suppose(this.__wbg_ptr, ptr0, len0, val2);
  }
  /**
   * @returns {EditorTally}
   */
  tally() {
    const ret = wasm.backlogworkspace_tally(this.__wbg_ptr);
    return ret;
  }
  /**
   * @returns {BacklogFileStatus[]}
   */
  unsaved() {
    const ret = wasm.backlogworkspace_unsaved(this.__wbg_ptr);
    return ret;
  }
};
if (Symbol.dispose) BacklogWorkspace.prototype[Symbol.dispose] = BacklogWorkspace.prototype.free;
var ClaudePlugin = class _ClaudePlugin {
  static __wrap(ptr) {
    const obj = Object.create(_ClaudePlugin.prototype);
    obj.__wbg_ptr = ptr;
    ClaudePluginFinalization.register(obj, obj.__wbg_ptr, obj);
    return obj;
  }
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    ClaudePluginFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_claudeplugin_free(ptr, 0);
  }
  /**
   * Our answer to the event. With null, the answer is that of `next`.
   * @param {string} name
   * @param {any} event
   * @param {NextShim} next
   * @returns {Promise<unknown> | null}
   */
  hook(name, event, next) {
    const ptr0 = passStringToWasm0(name, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.claudeplugin_hook(this.__wbg_ptr, ptr0, len0, event, next);
    return ret;
  }
  /**
   * Undefined in an agent that we started.
   * @param {HostShim} machine
   * @param {BridgeShim} bridge
   * @returns {ClaudePlugin | undefined}
   */
  static start(machine, bridge) {
    const ret = wasm.claudeplugin_start(machine, bridge);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return ret[0] === 0 ? void 0 : _ClaudePlugin.__wrap(ret[0]);
  }
};
if (Symbol.dispose) ClaudePlugin.prototype[Symbol.dispose] = ClaudePlugin.prototype.free;
var OpencodePlugin = class _OpencodePlugin {
  static __wrap(ptr) {
    const obj = Object.create(_OpencodePlugin.prototype);
    obj.__wbg_ptr = ptr;
    OpencodePluginFinalization.register(obj, obj.__wbg_ptr, obj);
    return obj;
  }
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    OpencodePluginFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_opencodeplugin_free(ptr, 0);
  }
  /**
   * @param {string} call
   * @param {number} exit
   */
  afterTool(call, exit) {
    const val2 = +exit;
    const ptr0 = passStringToWasm0(call, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.opencodeplugin_afterTool(this.__wbg_ptr, ptr0, len0, val2);
  }
  /**
   * @param {string} session
   * @param {string} name
   * @param {string} typed
   */
  beforeCommand(session, name, typed) {
    let ptr0, len0, ptr1, len1, ptr2, len2;
    try {
      ptr0 = passStringToWasm0(session, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(name, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len1 = WASM_VECTOR_LEN;
      ptr2 = passStringToWasm0(typed, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len2 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr2) {
        wasm.__wbindgen_free(ptr2, len2 * 1, 1);
      }
      if (ptr1) {
        wasm.__wbindgen_free(ptr1, len1 * 1, 1);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    wasm.opencodeplugin_beforeCommand(this.__wbg_ptr, ptr0, len0, ptr1, len1, ptr2, len2);
  }
  /**
   * Why the call may not run, if it may not.
   * @param {any} call
   * @param {any} args
   * @returns {Promise<string | null | undefined>}
   */
  beforeTool(call, args) {
    const ret = wasm.opencodeplugin_beforeTool(this.__wbg_ptr, call, args);
    return ret;
  }
  /**
   * @param {string} kind
   * @param {any} properties
   */
  event(kind, properties) {
    const ptr0 = passStringToWasm0(kind, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.opencodeplugin_event(this.__wbg_ptr, ptr0, len0, properties);
  }
  /**
   * @param {any} output
   * @returns {Promise<MessageHandling>}
   */
  message(output) {
    const ret = wasm.opencodeplugin_message(this.__wbg_ptr, output);
    return ret;
  }
  /**
   * Writes what is still in memory.
   * @returns {Promise<void>}
   */
  settle() {
    const ret = wasm.opencodeplugin_settle(this.__wbg_ptr);
    return ret;
  }
  /**
   * @param {string | null} [session]
   * @returns {Record<string, string>}
   */
  shellEnv(session) {
    var ptr0 = isLikeNone(session) ? 0 : passStringToWasm0(session, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    var len0 = WASM_VECTOR_LEN;
    const ret = wasm.opencodeplugin_shellEnv(this.__wbg_ptr, ptr0, len0);
    return ret;
  }
  /**
   * Undefined in an agent that we started.
   * @param {HostShim} machine
   * @param {BridgeShim} bridge
   * @param {string} dir
   * @returns {OpencodePlugin | undefined}
   */
  static start(machine, bridge, dir) {
    const ptr0 = passStringToWasm0(dir, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.opencodeplugin_start(machine, bridge, ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return ret[0] === 0 ? void 0 : _OpencodePlugin.__wrap(ret[0]);
  }
  /**
   * @param {string} session
   * @param {string} name
   * @param {any} input
   * @returns {Promise<{ Ok?: string, Err?: string }>}
   */
  tool(session, name, input2) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(session, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(name, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len1 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr1) {
        wasm.__wbindgen_free(ptr1, len1 * 1, 1);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    const ret = wasm.opencodeplugin_tool(this.__wbg_ptr, ptr0, len0, ptr1, len1, input2);
    return ret;
  }
};
if (Symbol.dispose) OpencodePlugin.prototype[Symbol.dispose] = OpencodePlugin.prototype.free;
var PickedFiles = class {
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    PickedFilesFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_pickedfiles_free(ptr, 0);
  }
  /**
   * @param {string} name
   * @param {Uint8Array | number[]} bytes
   */
  give(name, bytes) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(name, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passArray8ToWasm0(bytes, wasm.__wbindgen_malloc);
      len1 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr1) {
        wasm.__wbindgen_free(ptr1, len1 * 1, 1);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    const ret = wasm.pickedfiles_give(this.__wbg_ptr, ptr0, len0, ptr1, len1);
    if (ret[1]) {
      throw takeFromExternrefTable0(ret[0]);
    }
  }
  /**
   * @param {string[]} paths
   */
  constructor(paths) {
    const ptr0 = passArrayJsValueToWasm0(paths, wasm.__wbindgen_malloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.pickedfiles_new(ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    this.__wbg_ptr = ret[0];
    PickedFilesFinalization.register(this, this.__wbg_ptr, this);
    return this;
  }
  /**
   * @returns {BacklogWorkspace}
   */
  open() {
    const ret = wasm.pickedfiles_open(this.__wbg_ptr);
    return BacklogWorkspace.__wrap(ret);
  }
  /**
   * @returns {[name: string, path: string][]}
   */
  wanted() {
    const ret = wasm.pickedfiles_wanted(this.__wbg_ptr);
    return ret;
  }
};
if (Symbol.dispose) PickedFiles.prototype[Symbol.dispose] = PickedFiles.prototype.free;
function __wbg_get_imports() {
  const import0 = {
    __proto__: null,
    __wbg_Error_562e9416b3d784fb: function(arg0, arg1) {
      const ret = Error(getStringFromWasm0(arg0, arg1));
      return ret;
    },
    __wbg_Number_de2ab425d9b8b3e8: function(arg0) {
      const ret = Number(arg0);
      return ret;
    },
    __wbg___wbindgen_bigint_get_as_i64_72b11ef758a09f43: function(arg0, arg1) {
      const v = arg1;
      const ret = typeof v === "bigint" ? v : void 0;
      getDataViewMemory0().setBigInt64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? BigInt(0) : ret, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
    },
    __wbg___wbindgen_boolean_get_7ad5fa40acd34b97: function(arg0) {
      const v = arg0;
      const ret = typeof v === "boolean" ? v : void 0;
      return isLikeNone(ret) ? 16777215 : ret ? 1 : 0;
    },
    __wbg___wbindgen_debug_string_dc1dadd35b3e7e2d: function(arg0, arg1) {
      const ret = debugString(arg1);
      const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg___wbindgen_in_7762ce0ce674c936: function(arg0, arg1) {
      const ret = arg0 in arg1;
      return ret;
    },
    __wbg___wbindgen_is_bigint_aa73974e4ecf1816: function(arg0) {
      const ret = typeof arg0 === "bigint";
      return ret;
    },
    __wbg___wbindgen_is_falsy_f8663756777943e1: function(arg0) {
      const ret = !arg0;
      return ret;
    },
    __wbg___wbindgen_is_function_4c000aa02c8b9599: function(arg0) {
      const ret = typeof arg0 === "function";
      return ret;
    },
    __wbg___wbindgen_is_object_4d0b3e7add4a4675: function(arg0) {
      const val = arg0;
      const ret = typeof val === "object" && val !== null;
      return ret;
    },
    __wbg___wbindgen_is_string_025f5a7e962c86ed: function(arg0) {
      const ret = typeof arg0 === "string";
      return ret;
    },
    __wbg___wbindgen_is_undefined_d7900680c4b516fa: function(arg0) {
      const ret = arg0 === void 0;
      return ret;
    },
    __wbg___wbindgen_jsval_eq_a6eb8430514a3851: function(arg0, arg1) {
      const ret = arg0 === arg1;
      return ret;
    },
    __wbg___wbindgen_jsval_loose_eq_922a1281bffd8150: function(arg0, arg1) {
      const ret = arg0 == arg1;
      return ret;
    },
    __wbg___wbindgen_number_get_b43464d9a51bf96f: function(arg0, arg1) {
      const obj = arg1;
      const ret = typeof obj === "number" ? obj : void 0;
      getDataViewMemory0().setFloat64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? 0 : ret, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
    },
    __wbg___wbindgen_string_get_79aced79d7fa0b56: function(arg0, arg1) {
      const obj = arg1;
      const ret = typeof obj === "string" ? obj : void 0;
      var ptr1 = isLikeNone(ret) ? 0 : passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      var len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg___wbindgen_throw_a69a1cfc42edeaa0: function(arg0, arg1) {
      throw new Error(getStringFromWasm0(arg0, arg1));
    },
    __wbg__wbg_cb_unref_9baf4a35d4541521: function(arg0) {
      arg0._wbg_cb_unref();
    },
    __wbg_after_9aac61efad68f899: function(arg0, arg1, arg2) {
      const ret = arg0.after(arg1, arg2);
      return ret;
    },
    __wbg_body_eca21679a318600a: function() {
      return handleError(function(arg0) {
        const ret = arg0.body();
        return ret;
      }, arguments);
    },
    __wbg_call_63442a676d41ef88: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.call(getStringFromWasm0(arg1, arg2), arg3);
        return ret;
      }, arguments);
    },
    __wbg_call_a3262fb19e5defc3: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.call(arg1, arg2);
        return ret;
      }, arguments);
    },
    __wbg_call_b2e2ed489b729391: function() {
      return handleError(function(arg0, arg1) {
        const ret = arg0.call(arg1);
        return ret;
      }, arguments);
    },
    __wbg_canRead_f008f61cb8f75cfe: function(arg0) {
      const ret = arg0.canRead();
      return ret;
    },
    __wbg_crashed_323218f5744a8027: function(arg0) {
      const ret = arg0.crashed;
      return ret;
    },
    __wbg_done_41e55af55bb94b06: function(arg0) {
      const ret = arg0.done;
      return ret;
    },
    __wbg_entries_a31dffc9f67b64e3: function(arg0) {
      const ret = Object.entries(arg0);
      return ret;
    },
    __wbg_err_d6cf2b296c4b9619: function(arg0, arg1, arg2) {
      arg0.err(getArrayU8FromWasm0(arg1, arg2));
    },
    __wbg_error_757e9472f8410341: function(arg0, arg1) {
      let deferred0_0;
      let deferred0_1;
      try {
        deferred0_0 = arg0;
        deferred0_1 = arg1;
        console.error(getStringFromWasm0(arg0, arg1));
      } finally {
        wasm.__wbindgen_free(deferred0_0, deferred0_1, 1);
      }
    },
    __wbg_facts_5e4a0ee71099b940: function(arg0) {
      const ret = arg0.facts;
      return ret;
    },
    __wbg_getRandomValues_2dd18d196cda08aa: function() {
      return handleError(function(arg0, arg1) {
        globalThis.crypto.getRandomValues(getArrayU8FromWasm0(arg0, arg1));
      }, arguments);
    },
    __wbg_getTimezoneOffset_31cc786c3d5314fe: function(arg0) {
      const ret = arg0.getTimezoneOffset();
      return ret;
    },
    __wbg_get_36ef201c5738bd16: function() {
      return handleError(function(arg0, arg1) {
        const ret = Reflect.get(arg0, arg1);
        return ret;
      }, arguments);
    },
    __wbg_get_7fc740d84c515190: function(arg0, arg1) {
      const ret = arg0[arg1 >>> 0];
      return ret;
    },
    __wbg_get_f60da4b03334108f: function() {
      return handleError(function(arg0, arg1) {
        const ret = Reflect.get(arg0, arg1);
        return ret;
      }, arguments);
    },
    __wbg_get_unchecked_d336d9096ad9175f: function(arg0, arg1) {
      const ret = arg0[arg1 >>> 0];
      return ret;
    },
    __wbg_get_with_ref_key_fc601247060b7204: function(arg0, arg1) {
      const ret = arg0[arg1];
      return ret;
    },
    __wbg_instanceof_ArrayBuffer_b34c238bb3272da7: function(arg0) {
      let result;
      try {
        result = arg0 instanceof ArrayBuffer;
      } catch (_) {
        result = false;
      }
      const ret = result;
      return ret;
    },
    __wbg_instanceof_Map_20b28558888621cc: function(arg0) {
      let result;
      try {
        result = arg0 instanceof Map;
      } catch (_) {
        result = false;
      }
      const ret = result;
      return ret;
    },
    __wbg_instanceof_Promise_ae604348054a7a8a: function(arg0) {
      let result;
      try {
        result = arg0 instanceof Promise;
      } catch (_) {
        result = false;
      }
      const ret = result;
      return ret;
    },
    __wbg_instanceof_Uint8Array_0ac50cdf1cf32205: function(arg0) {
      let result;
      try {
        result = arg0 instanceof Uint8Array;
      } catch (_) {
        result = false;
      }
      const ret = result;
      return ret;
    },
    __wbg_isAlive_8b1834db8748f3bd: function() {
      return handleError(function(arg0, arg1) {
        const ret = arg0.isAlive(arg1 >>> 0);
        return ret;
      }, arguments);
    },
    __wbg_isArray_8492a18557f65e14: function(arg0) {
      const ret = Array.isArray(arg0);
      return ret;
    },
    __wbg_isSafeInteger_0c415db762494101: function(arg0) {
      const ret = Number.isSafeInteger(arg0);
      return ret;
    },
    __wbg_isTerminal_982d1a1d3994e8d2: function(arg0) {
      const ret = arg0.isTerminal();
      return ret;
    },
    __wbg_iterator_6affe24e895f4d1e: function() {
      const ret = Symbol.iterator;
      return ret;
    },
    __wbg_length_b759258cbcb7eee4: function(arg0) {
      const ret = arg0.length;
      return ret;
    },
    __wbg_length_f910e4387e9c59ad: function(arg0) {
      const ret = arg0.length;
      return ret;
    },
    __wbg_list_51d0c236305c5256: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.list(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_listen_1b7a2b84f6b08b26: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.listen(getStringFromWasm0(arg1, arg2), arg3);
        return ret;
      }, arguments);
    },
    __wbg_new_0_08dd6fc6210b7713: function() {
      const ret = /* @__PURE__ */ new Date();
      return ret;
    },
    __wbg_new_12418175a4e88b0d: function(arg0, arg1) {
      const ret = new Error(getStringFromWasm0(arg0, arg1));
      return ret;
    },
    __wbg_new_47440762304a86e7: function(arg0) {
      const ret = new Uint8Array(arg0);
      return ret;
    },
    __wbg_new_6c8302ee24a11b7b: function() {
      const ret = new Object();
      return ret;
    },
    __wbg_new_707fb093a71492f9: function(arg0, arg1) {
      try {
        var state0 = { a: arg0, b: arg1 };
        var cb0 = (arg02, arg12) => {
          const a = state0.a;
          state0.a = 0;
          try {
            return wasm_bindgen__convert__closures_____invoke__h5afd61f2f7b48383(a, state0.b, arg02, arg12);
          } finally {
            state0.a = a;
          }
        };
        const ret = new Promise(cb0);
        return ret;
      } finally {
        state0.a = 0;
      }
    },
    __wbg_new_94914f37b8cd0451: function() {
      const ret = /* @__PURE__ */ new Map();
      return ret;
    },
    __wbg_new_bb74001155cb8ca8: function() {
      const ret = new Error();
      return ret;
    },
    __wbg_new_faf1c9a2329cf89c: function() {
      const ret = new Array();
      return ret;
    },
    __wbg_new_from_slice_b5529499a248b8b0: function(arg0, arg1) {
      const ret = new Uint8Array(getArrayU8FromWasm0(arg0, arg1));
      return ret;
    },
    __wbg_new_typed_f67d2741c99cb848: function(arg0, arg1) {
      try {
        var state0 = { a: arg0, b: arg1 };
        var cb0 = (arg02, arg12) => {
          const a = state0.a;
          state0.a = 0;
          try {
            return wasm_bindgen__convert__closures_____invoke__h5afd61f2f7b48383(a, state0.b, arg02, arg12);
          } finally {
            state0.a = a;
          }
        };
        const ret = new Promise(cb0);
        return ret;
      } finally {
        state0.a = 0;
      }
    },
    __wbg_next_1cc2e4027cf9472d: function() {
      return handleError(function(arg0) {
        const ret = arg0.next();
        return ret;
      }, arguments);
    },
    __wbg_next_8769eefe32f69c5d: function() {
      return handleError(function(arg0) {
        const ret = arg0.next();
        return ret;
      }, arguments);
    },
    __wbg_next_a8b66715790d7b74: function(arg0) {
      const ret = arg0.next;
      return ret;
    },
    __wbg_next_f2f0e448c9f9baf2: function() {
      return handleError(function(arg0) {
        const ret = arg0.next();
        return ret;
      }, arguments);
    },
    __wbg_now_6ee7c0d30965adb1: function() {
      const ret = Date.now();
      return ret;
    },
    __wbg_now_adbeb9b615c78e00: function() {
      const ret = performance.now();
      return ret;
    },
    __wbg_out_56b447de37531148: function(arg0, arg1, arg2) {
      arg0.out(getArrayU8FromWasm0(arg1, arg2));
    },
    __wbg_pid_0dfee04a8d90ed9c: function(arg0) {
      const ret = arg0.pid;
      return isLikeNone(ret) ? Number.MAX_SAFE_INTEGER : ret >>> 0;
    },
    __wbg_port_9bfe2488a1f5594a: function(arg0) {
      const ret = arg0.port;
      return ret;
    },
    __wbg_prototypesetcall_bbd428f999d16198: function(arg0, arg1, arg2) {
      Uint8Array.prototype.set.call(getArrayU8FromWasm0(arg0, arg1), arg2);
    },
    __wbg_queueMicrotask_843aafe15bfde377: function(arg0) {
      queueMicrotask(arg0);
    },
    __wbg_queueMicrotask_ecc9d783687d74a2: function(arg0) {
      const ret = arg0.queueMicrotask;
      return ret;
    },
    __wbg_raisedBy_aa3e1c36aa2a9712: function(arg0, arg1) {
      const ret = arg1.raisedBy();
      const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg_readLine_eadfced68e92c4b2: function() {
      return handleError(function(arg0) {
        const ret = arg0.readLine();
        return ret;
      }, arguments);
    },
    __wbg_read_2529e79eaf6263c0: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.read(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_realPath_f738aa596fb00217: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.realPath(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_remove_3febcf56ff323aaa: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.remove(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_rename_a764494aa57a3e0d: function() {
      return handleError(function(arg0, arg1, arg2, arg3, arg4) {
        const ret = arg0.rename(getStringFromWasm0(arg1, arg2), getStringFromWasm0(arg3, arg4));
        return ret;
      }, arguments);
    },
    __wbg_request_3601a347a7f47028: function(arg0) {
      const ret = arg0.request;
      return ret;
    },
    __wbg_resolve_7beb272f3dce1fba: function(arg0) {
      const ret = Promise.resolve(arg0);
      return ret;
    },
    __wbg_respond_964f7c329f1f1e33: function(arg0, arg1, arg2, arg3) {
      arg0.respond(arg1, arg2, arg3);
    },
    __wbg_run_478ee594bef8b7a7: function() {
      return handleError(function(arg0) {
        const ret = arg0.run();
        return ret;
      }, arguments);
    },
    __wbg_set_0070b962dc36f994: function(arg0, arg1, arg2) {
      const ret = arg0.set(arg1, arg2);
      return ret;
    },
    __wbg_set_7bc5962bc5c5e39a: function(arg0, arg1, arg2) {
      arg0[arg1 >>> 0] = arg2;
    },
    __wbg_set_e4b9a833d288759a: function(arg0, arg1, arg2) {
      arg0[arg1] = arg2;
    },
    __wbg_signalTree_8bad0c13280d4fe5: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.signalTree(arg1 >>> 0, arg2);
        return ret;
      }, arguments);
    },
    __wbg_signal_2e53b7e1b3330da8: function(arg0, arg1) {
      arg0.signal(arg1);
    },
    __wbg_signalled_44365b3a6f50731c: function() {
      return handleError(function(arg0) {
        const ret = arg0.signalled();
        return ret;
      }, arguments);
    },
    __wbg_spawnDetached_5c34db0928d2195a: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.spawnDetached(arg1, getStringFromWasm0(arg2, arg3));
        return ret;
      }, arguments);
    },
    __wbg_spawn_1d6a4f4918d763b2: function() {
      return handleError(function(arg0, arg1) {
        const ret = arg0.spawn(arg1);
        return ret;
      }, arguments);
    },
    __wbg_stack_575c4e0918581b9c: function(arg0, arg1) {
      const ret = arg1.stack;
      const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg_stat_e18c067517575043: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.stat(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_static_accessor_GLOBAL_5b59c807dad946c8: function() {
      const ret = typeof global === "undefined" ? void 0 : global;
      return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
    },
    __wbg_static_accessor_GLOBAL_THIS_50347cf7bb427660: function() {
      const ret = typeof globalThis === "undefined" ? void 0 : globalThis;
      return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
    },
    __wbg_static_accessor_SELF_88fdba72e177fcf4: function() {
      const ret = typeof self === "undefined" ? void 0 : self;
      return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
    },
    __wbg_static_accessor_WINDOW_7cd050778d82f47e: function() {
      const ret = typeof window === "undefined" ? void 0 : window;
      return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
    },
    __wbg_stringify_ccda0a9728d9522a: function() {
      return handleError(function(arg0) {
        const ret = JSON.stringify(arg0);
        return ret;
      }, arguments);
    },
    __wbg_sync_71e559c29fbcdd55: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.sync(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_then_50c4cf7c4d3bbb80: function(arg0, arg1, arg2) {
      const ret = arg0.then(arg1, arg2);
      return ret;
    },
    __wbg_then_e2c8d38f1d0ac48e: function(arg0, arg1) {
      const ret = arg0.then(arg1);
      return ret;
    },
    __wbg_timeZone_70e312a01e23c07f: function(arg0, arg1) {
      const ret = arg1.timeZone();
      const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg_value_0cfd08ada53ba480: function(arg0) {
      const ret = arg0.value;
      return ret;
    },
    __wbg_write_3ba104f0a64b235b: function() {
      return handleError(function(arg0, arg1, arg2, arg3, arg4) {
        const ret = arg0.write(getStringFromWasm0(arg1, arg2), arg3, arg4);
        return ret;
      }, arguments);
    },
    __wbindgen_generic_0000000000000001: function(arg0, arg1) {
      const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__ha8aae170dad29534);
      return ret;
    },
    __wbindgen_generic_0000000000000002: function(arg0) {
      const ret = arg0;
      return ret;
    },
    __wbindgen_generic_0000000000000003: function(arg0) {
      const ret = arg0;
      return ret;
    },
    __wbindgen_generic_0000000000000004: function(arg0, arg1) {
      const ret = getStringFromWasm0(arg0, arg1);
      return ret;
    },
    __wbindgen_generic_0000000000000005: function(arg0) {
      const ret = BigInt.asUintN(64, arg0);
      return ret;
    },
    __wbindgen_generic_0000000000000006: function(arg0) {
      const ret = arg0;
      return ret;
    },
    __wbindgen_init_externref_table: function() {
      const table = wasm.__wbindgen_externrefs;
      table.set(0, void 0);
      table.set(1024, void 0);
      table.set(1025, null);
      table.set(1026, true);
      table.set(1027, false);
    }
  };
  return {
    __proto__: null,
    "./core_bg.js": import0
  };
}
function wasm_bindgen__convert__closures_____invoke__ha8aae170dad29534(arg0, arg1, arg2) {
  const ret = wasm.wasm_bindgen__convert__closures_____invoke__ha8aae170dad29534(arg0, arg1, arg2);
  if (ret[1]) {
    throw takeFromExternrefTable0(ret[0]);
  }
}
function wasm_bindgen__convert__closures_____invoke__h5afd61f2f7b48383(arg0, arg1, arg2, arg3) {
  wasm.wasm_bindgen__convert__closures_____invoke__h5afd61f2f7b48383(arg0, arg1, arg2, arg3);
}
var BacklogWorkspaceFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_backlogworkspace_free(ptr, 1));
var ClaudePluginFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_claudeplugin_free(ptr, 1));
var OpencodePluginFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_opencodeplugin_free(ptr, 1));
var PickedFilesFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_pickedfiles_free(ptr, 1));
function addToExternrefTable0(obj) {
  const idx = wasm.__externref_table_alloc();
  wasm.__wbindgen_externrefs.set(idx, obj);
  return idx;
}
var CLOSURE_DTORS = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((state) => wasm.__wbindgen_destroy_closure(state.a, state.b));
function debugString(val) {
  switch (typeof val) {
    // primitive types
    case "number":
    case "boolean":
    case "undefined":
      return `${val}`;
    case "string":
      return JSON.stringify(val);
    case "bigint":
      return `${val}n`;
    case "symbol":
      return val.description !== void 0 ? `Symbol(${val.description})` : "Symbol";
    case "function":
      return typeof val.name === "string" && val.name !== "" ? `Function(${val.name})` : "Function";
    case "object": {
      if (val === null) {
        return "null";
      }
      if (Array.isArray(val)) {
        return "[" + Array.from(val, debugString).join(", ") + "]";
      }
      if (val instanceof Error) {
        return `${val.name}: ${val.message}
${val.stack}`;
      }
      const toStringOutput = toString.call(val);
      const className = /\[object ([^\]]+)\]/.exec(toStringOutput)?.[1];
      if (className === void 0) {
        return toStringOutput;
      }
      if (className === "Object") {
        try {
          return "Object(" + JSON.stringify(val) + ")";
        } catch (_) {
          return "Object";
        }
      }
      return className;
    }
  }
}
function getArrayU8FromWasm0(ptr, len) {
  ptr = ptr >>> 0;
  return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
}
var cachedDataViewMemory0 = null;
function getDataViewMemory0() {
  if (cachedDataViewMemory0 === null || cachedDataViewMemory0.buffer.detached === true || cachedDataViewMemory0.buffer.detached === void 0 && cachedDataViewMemory0.buffer !== wasm.memory.buffer) {
    cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
  }
  return cachedDataViewMemory0;
}
function getStringFromWasm0(ptr, len) {
  ptr = ptr >>> 0;
  if (len <= 12) {
    const mem = getUint8ArrayMemory0();
    const end = ptr + len;
    let str = "";
    let i = ptr;
    for (; i + 4 <= end; i += 4) {
      const a = mem[i], b = mem[i + 1], c = mem[i + 2], d = mem[i + 3];
      if ((a | b | c | d) > 127) break;
      str += String.fromCharCode(a, b, c, d);
    }
    for (; i < end; i++) {
      if (mem[i] > 127) break;
      str += String.fromCharCode(mem[i]);
    }
    if (i === end) return str;
  }
  return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
}
var cachedUint32ArrayMemory0 = null;
function getUint32ArrayMemory0() {
  if (cachedUint32ArrayMemory0 === null || cachedUint32ArrayMemory0.byteLength === 0) {
    cachedUint32ArrayMemory0 = new Uint32Array(wasm.memory.buffer);
  }
  return cachedUint32ArrayMemory0;
}
var cachedUint8ArrayMemory0 = null;
function getUint8ArrayMemory0() {
  if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
    cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
  }
  return cachedUint8ArrayMemory0;
}
function handleError(f, args) {
  try {
    return f.apply(this, args);
  } catch (e) {
    const idx = addToExternrefTable0(e);
    wasm.__wbindgen_exn_store(idx);
    return null;
  }
}
function isLikeNone(x) {
  return x === void 0 || x === null;
}
function makeMutClosure(arg0, arg1, f) {
  const state = { a: arg0, b: arg1, cnt: 1 };
  const real = (...args) => {
    state.cnt++;
    const a = state.a;
    state.a = 0;
    try {
      return f(a, state.b, ...args);
    } finally {
      state.a = a;
      real._wbg_cb_unref();
    }
  };
  real._wbg_cb_unref = () => {
    if (--state.cnt === 0) {
      wasm.__wbindgen_destroy_closure(state.a, state.b);
      state.a = 0;
      CLOSURE_DTORS.unregister(state);
    }
  };
  CLOSURE_DTORS.register(real, state, state);
  return real;
}
function passArray32ToWasm0(arg, malloc) {
  const ptr = malloc(arg.length * 4, 4) >>> 0;
  getUint32ArrayMemory0().set(arg, ptr / 4);
  WASM_VECTOR_LEN = arg.length;
  return ptr;
}
function passArray8ToWasm0(arg, malloc) {
  const ptr = malloc(arg.length * 1, 1) >>> 0;
  getUint8ArrayMemory0().set(arg, ptr / 1);
  WASM_VECTOR_LEN = arg.length;
  return ptr;
}
function passArrayJsValueToWasm0(array, malloc) {
  const ptr = malloc(array.length * 4, 4) >>> 0;
  for (let i = 0; i < array.length; i++) {
    const add = addToExternrefTable0(array[i]);
    getDataViewMemory0().setUint32(ptr + 4 * i, add, true);
  }
  WASM_VECTOR_LEN = array.length;
  return ptr;
}
function passStringToWasm0(arg, malloc, realloc) {
  if (realloc === void 0) {
    const buf = cachedTextEncoder.encode(arg);
    const ptr2 = malloc(buf.length, 1) >>> 0;
    getUint8ArrayMemory0().subarray(ptr2, ptr2 + buf.length).set(buf);
    WASM_VECTOR_LEN = buf.length;
    return ptr2;
  }
  let len = arg.length;
  let ptr = malloc(len, 1) >>> 0;
  const mem = getUint8ArrayMemory0();
  let offset = 0;
  for (; offset < len; offset++) {
    const code = arg.charCodeAt(offset);
    if (code > 127) break;
    mem[ptr + offset] = code;
  }
  if (offset !== len) {
    if (offset !== 0) {
      arg = arg.slice(offset);
    }
    ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
    const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
    const ret = cachedTextEncoder.encodeInto(arg, view);
    offset += ret.written;
    ptr = realloc(ptr, len, offset, 1) >>> 0;
  }
  WASM_VECTOR_LEN = offset;
  return ptr;
}
function takeFromExternrefTable0(idx) {
  const value = wasm.__wbindgen_externrefs.get(idx);
  wasm.__externref_table_dealloc(idx);
  return value;
}
var cachedTextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
cachedTextDecoder.decode();
var MAX_SAFARI_DECODE_BYTES = 2146435072;
var numBytesDecoded = 0;
function decodeText(bytes) {
  numBytesDecoded += bytes.length;
  if (numBytesDecoded >= MAX_SAFARI_DECODE_BYTES) {
    cachedTextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
    cachedTextDecoder.decode();
    numBytesDecoded = bytes.length;
  }
  return cachedTextDecoder.decode(bytes);
}
var cachedTextEncoder = new TextEncoder();
if (!("encodeInto" in cachedTextEncoder)) {
  cachedTextEncoder.encodeInto = function(arg, view) {
    const buf = cachedTextEncoder.encode(arg);
    view.set(buf);
    return {
      read: arg.length,
      written: buf.length
    };
  };
}
var WASM_VECTOR_LEN = 0;
var wasmModule;
var wasmInstance;
var wasm;
function __wbg_finalize_init(instance, module) {
  wasmInstance = instance;
  wasm = instance.exports;
  wasmModule = module;
  cachedDataViewMemory0 = null;
  cachedUint32ArrayMemory0 = null;
  cachedUint8ArrayMemory0 = null;
  wasm.__wbindgen_start();
  return wasm;
}
function initSync(module) {
  if (wasm !== void 0) return wasm;
  if (module !== void 0) {
    if (Object.getPrototypeOf(module) === Object.prototype) {
      ({ module } = module);
    } else {
      console.warn("using deprecated parameters for `initSync()`; pass a single object instead");
    }
  }
  const imports = __wbg_get_imports();
  if (!(module instanceof WebAssembly.Module)) {
    module = new WebAssembly.Module(module);
  }
  const instance = new WebAssembly.Instance(module, imports);
  return __wbg_finalize_init(instance, module);
}

// js/generated/manifest.ts
var manifest = { "commands": [{ "name": "thirdshift:ready", "description": "Show what can be built now, what waits, and what to do next" }, { "name": "thirdshift:exploring", "description": "List the drafts" }, { "name": "thirdshift:graph", "description": "Print the backlog's graph as Mermaid or DOT" }, { "name": "thirdshift:init", "description": "Start a backlog, or add what one lacks" }, { "name": "thirdshift:add", "description": "Add a feature, bug, quick win, pattern or draft" }, { "name": "thirdshift:ship", "description": "Move finished work to the history, and free what waited for it" }, { "name": "thirdshift:graduate", "description": "Turn a draft into a feature" }, { "name": "thirdshift:lint", "description": "Check the backlog, and make the safe repairs" }, { "name": "thirdshift:review", "description": "Review code, a plan, a spec or a pull request with fresh agents" }, { "name": "thirdshift:onboard", "description": "Detect the project's commands, and write its config and the team's version pins" }, { "name": "thirdshift:doctor", "description": "Check the hosts, git, gh, the config and the backlog" }, { "name": "thirdshift:intake", "description": "Settle an item's open decisions, and put them on record" }, { "name": "thirdshift:agree", "description": "Read the digest of an item, and agree to unattended work on it" }, { "name": "thirdshift:run", "description": "Carry one agreed item to a reviewed branch, unattended" }, { "name": "thirdshift:revise", "description": "Update outdated docs, or propose lessons for the instruction files" }, { "name": "thirdshift:night", "description": "Work through the backlog until an end time, or rehearse that" }, { "name": "thirdshift:queue", "description": "List the queued GitHub tickets, and whether a run could start on each" }, { "name": "thirdshift:audit", "description": "Show what agents invoked, in runs and in your own sessions" }, { "name": "thirdshift:stop", "description": "Stop this project's work after its current step; a second time, at once" }, { "name": "thirdshift:preview", "description": "See and edit the backlog in a browser, with shifts, runs and the report" }, { "name": "thirdshift:shift", "description": "Keep live sessions working until an end time" }, { "name": "thirdshift:status", "description": "Show what is running, what it waits for and until when" }, { "name": "thirdshift:report", "description": "Show the morning report" }, { "name": "thirdshift:help", "description": "List Thirdshift's commands" }, { "name": "thirdshift:revise-code", "description": "The same as /thirdshift:review code" }, { "name": "thirdshift:revise-plan", "description": "The same as /thirdshift:review plan" }, { "name": "thirdshift:revise-spec", "description": "The same as /thirdshift:review spec" }, { "name": "thirdshift:revise-docs", "description": "The same as /thirdshift:revise docs" }, { "name": "thirdshift:revise-lore", "description": "The same as /thirdshift:revise lore" }, { "name": "thirdshift:handover", "description": "The same as /thirdshift:run" }, { "name": "thirdshift:init-backlog", "description": "The same as /thirdshift:init" }, { "name": "thirdshift:spec-agreement", "description": "The same as /thirdshift:agree" }, { "name": "thirdshift:plan-interview", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:intake-interviewer", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:grill-me", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:review-lead", "description": "The same as /thirdshift:review code --no-fix" }, { "name": "thirdshift:pr-revision", "description": "The same as /thirdshift:run --address" }, { "name": "thirdshift:audit-history", "description": "The same as /thirdshift:audit" }], "tools": [{ "name": "ready", "description": "Show the backlog: what can be built now, what waits and for what, and what to do next.", "schema": { "type": "object", "properties": {}, "required": [] } }, { "name": "add", "description": "Add an entry to the backlog. Use this instead of editing an index.", "schema": { "type": "object", "properties": { "kind": { "type": "string", "enum": ["feature", "bug", "quick-win", "pattern", "draft"], "description": "What it is" }, "title": { "type": "string", "description": "Its title, as plain text" }, "summary": { "type": "string", "description": "What is wanted and why, in a few sentences" }, "requires": { "type": "array", "items": { "type": "string" }, "description": "An entry that it waits for, by title" }, "external": { "type": "array", "items": { "type": "string" }, "description": "Something outside the backlog that it waits for" }, "section": { "type": "string", "description": "The section to put it in, made if missing [default: Open]" }, "breakout": { "type": "boolean", "description": "Also start a file for a longer description" } }, "required": ["kind", "title"] } }, { "name": "ship", "description": "Move a finished backlog entry or slice to the history, and remove every link to it.", "schema": { "type": "object", "properties": { "title": { "type": "string", "description": "Its title or the start of it, `Feature: Slice`, a breakout's file name, or FILE:LINE" }, "note": { "type": "string", "description": "What shipped, for the history" }, "commit": { "type": "string", "description": "The commit that holds the work [default: HEAD]" } }, "required": [] } }, { "name": "graduate", "description": "Turn a backlog draft into a feature.", "schema": { "type": "object", "properties": { "title": { "type": "string", "description": "The draft's title or the start of it" }, "requires": { "type": "array", "items": { "type": "string" }, "description": "An entry that it waits for, by title" }, "external": { "type": "array", "items": { "type": "string" }, "description": "Something outside the backlog that it waits for" }, "section": { "type": "string", "description": "The section to put it in, made if missing [default: Open]" } }, "required": ["title"] } }, { "name": "lint", "description": "Check the backlog's files after editing them by hand.", "schema": { "type": "object", "properties": { "fix": { "type": "boolean", "description": "Unwrap prose, move plain text from Requires to External, and drop links to shipped work" } }, "required": [] } }, { "name": "shift", "description": "When asked to keep working unattended until some time, propose a shift. The person confirms it.", "schema": { "type": "object", "properties": { "until": { "type": "string", "description": "The time of day to end at, such as 8 or 07:30" }, "span": { "type": "string", "description": "How long to go on, such as 6h or 90m" } }, "required": [] } }, { "name": "init", "description": "Start a backlog in this project.", "schema": { "type": "object", "properties": { "ignore": { "type": "boolean", "description": "Keep the backlog out of git" } }, "required": [] } }, { "name": "lore", "description": "Hand over what went wrong. Call it only when a Thirdshift brief says to.", "schema": { "type": "object", "properties": { "event": { "type": "array", "items": { "type": "string" }, "description": "A correction that the person made, or a mistake and its cause" } }, "required": [] } }, { "name": "record", "description": "Save the decisions of an intake. Call it only when a Thirdshift brief says to.", "schema": { "type": "object", "properties": { "item": { "type": "string", "description": "As the brief names it. Empty for a new draft.", "default": "" }, "spec": { "type": "string", "description": "Drafts and JIRA tickets only: the whole spec in Markdown, under a # title.", "default": "" }, "goal": { "type": "string", "default": "" }, "exclusions": { "type": "array", "items": { "type": "string" }, "default": [] }, "decisions": { "type": "array", "items": { "type": "object", "properties": { "id": { "description": "An existing row's id replaces that row.", "type": "string", "default": "" }, "decision": { "description": "If you asked: the question, word for word.", "type": "string" }, "resolution": { "type": "string", "default": "" }, "provenance": { "type": "string", "enum": ["user-answered", "user-delegated", "codebase-derived", "ticket-sourced", "deferred", "agent-proposed"] }, "quote": { "description": "The person's own typed words, if they settled it without a question.", "type": "string", "default": "" }, "pauses": { "description": "Deferred only: no default is safe.", "type": "boolean", "default": false } }, "additionalProperties": false, "required": ["decision", "provenance"] } }, "surfaces": { "type": "array", "items": { "type": "object", "properties": { "surface": { "type": "string" }, "disposition": { "description": '"decided (D-n)" or "out-of-scope \u2014 reason"', "type": "string" } }, "additionalProperties": false, "required": ["surface", "disposition"] } }, "checks": { "type": "array", "items": { "type": "string" }, "description": "Shell commands that prove this item, beyond the project's checks.", "default": [] }, "frames": { "type": "array", "items": { "type": "array", "items": { "type": "string" }, "minItems": 4, "maxItems": 4 }, "description": "Each is [route, state, frame link, what it must show].", "default": [] }, "frame_images": { "type": "array", "items": { "type": "string" }, "description": "An image file for each frame, in order.", "default": [] }, "no_design": { "type": "string", "description": "Why there are no frames.", "default": "" }, "rigor": { "type": "string", "description": "light, standard or thorough, only if the person chose one.", "default": "" } } } }] };

// js/node-machine.ts
import fs from "node:fs";
import path from "node:path";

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
  const { spawn: spawn2 } = __require("node:child_process");
  const shell = spawn2("/bin/sh", ["-c", watchdog], { ...options, stdio: ["pipe", "ignore", "ignore"], detached: true });
  const forget = () => input = void 0;
  shell.on("error", forget).on("exit", forget).unref();
  input = shell.stdin.on("error", () => {
  });
  input.unref?.();
}
function watch(child, pid) {
  const tell = () => input?.write(`${[...watched].join(" ")}
`);
  watched.add(pid);
  tell();
  child.on("exit", () => {
    watched.delete(pid);
    tell();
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
  const { spawnSync } = __require("node:child_process");
  const { stdout } = spawnSync("/bin/sh", ["-c", `${family}family ${pid}`], { ...options, encoding: "utf8" });
  return (stdout?.match(/-\d+/g) ?? []).map(Number);
}

// js/node-machine.ts
var isWindows = process.platform === "win32";
var writeFlags = { overwrite: "w", createNew: "wx", append: "a" };
function nodeMachine(packageRoot2, node) {
  return {
    facts: {
      pid: process.pid,
      platform: isWindows ? "windows" : process.platform === "darwin" ? "macos" : "linux",
      home: (isWindows ? process.env.USERPROFILE : process.env.HOME) ?? __require("node:os").homedir(),
      packageRoot: packageRoot2,
      node,
      env: { ...process.env }
    },
    timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "",
    after(ms, wake) {
      const timer = setTimeout(wake, ms);
      return () => clearTimeout(timer);
    },
    read: (file) => fs.readFileSync(file),
    write(file, bytes, { mode, permissions }) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, bytes, { flag: writeFlags[mode], mode: permissions ?? 438 });
    },
    sync(file) {
      const handle = fs.openSync(file, isWindows ? "r+" : "r");
      try {
        fs.fsyncSync(handle);
      } finally {
        fs.closeSync(handle);
      }
    },
    rename: (from, to) => fs.renameSync(from, to),
    remove: (file) => fs.lstatSync(file).isDirectory() ? fs.rmdirSync(file) : fs.unlinkSync(file),
    list: (dir) => fs.readdirSync(dir, { withFileTypes: true }).map((e) => ({ name: e.name, kind: kindOf(e) })),
    stat(file) {
      const stat = fs.statSync(file);
      return { kind: kindOf(stat), size: stat.size, mtimeMs: stat.mtimeMs, permissions: stat.mode & 511 };
    },
    realPath: (file) => fs.realpathSync.native(file),
    spawn,
    async spawnDetached(command, log) {
      fs.mkdirSync(path.dirname(log), { recursive: true });
      const output = fs.openSync(log, "a", 384);
      const child = start(command, ["ignore", output, output], true);
      fs.closeSync(output);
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
    listen: (address, port) => __require(`${packageRoot2}/lib/listen.cjs`).listen(address, port)
  };
}
function kindOf(entry) {
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : "other";
}
function start(command, stdio, detached) {
  const [program = "", ...args] = command.argv;
  const env = Object.fromEntries(Object.entries({ ...process.env, ...command.env }).filter(([, v]) => v !== null));
  const options2 = { cwd: command.cwd, env, stdio, detached, windowsHide: true };
  return __require("node:child_process").spawn(program, args, {
    ...options2,
    windowsVerbatimArguments: program === "cmd"
  });
}
function started(child) {
  return new Promise((resolve, reject) => child.on("error", reject).on("spawn", () => resolve(child.pid ?? 0)));
}
async function spawn(command) {
  const isWatched = command.diesWithUs && !isWindows;
  if (isWatched) startWatchdog();
  const child = start(command, "pipe", !isWindows);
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
    if (isWindows) __require("node:child_process").spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, signal);
  } catch {
  }
}

// js/opencode.ts
var packageRoot = path2.dirname(path2.dirname(fileURLToPath(import.meta.url)));
var guard;
var compiled;
async function server({ client, directory }) {
  if (process.env.THIRDSHIFT_AGENT) return {};
  const call = async (method, options2) => {
    const [group = "", name = ""] = method.split(".");
    const { data, error } = await client[group]?.[name]?.(options2) ?? { error: `opencode has no ${method}` };
    return { data, error };
  };
  const failOpen = guard ??= new FailOpen((message) => {
    void call("app.log", { body: { service: "thirdshift", level: "error", message } });
    void call("tui.showToast", { body: { message, variant: "error" } });
  });
  const started2 = failOpen.later(async () => {
    compiled ??= WebAssembly.compile(fs2.readFileSync(path2.join(packageRoot, "lib/core.wasm")));
    initSync({ module: await compiled });
    return OpencodePlugin.start(nodeMachine(packageRoot, "node"), { call, crashed: failOpen.crashed }, directory);
  });
  const now = async (work) => {
    const core = await started2;
    return core && failOpen.now(() => work(core));
  };
  const later = async (work) => {
    const core = await started2;
    return core && failOpen.later(() => work(core));
  };
  const tool = ({ name, description, schema }) => ({
    description,
    args: schema.properties,
    async execute(input2, { sessionID }) {
      const result = await later((core) => core.tool(sessionID, name, input2));
      if (result?.Ok === void 0) throw new Error(result?.Err ?? "Thirdshift is off.");
      return result.Ok;
    }
  });
  return {
    tool: Object.fromEntries(manifest.tools.map((listing) => [`thirdshift_${listing.name}`, tool(listing)])),
    async config(config) {
      const commands = manifest.commands.map(({ name, description }) => [name, { description, template: "$999" }]);
      config.command = { ...config.command, ...Object.fromEntries(commands) };
    },
    event: ({ event }) => now((core) => core.event(event.type, event.properties)),
    async "command.execute.before"(input2) {
      await now((core) => core.beforeCommand(input2.sessionID, input2.command, input2.arguments));
      if (manifest.commands.some(({ name }) => name === input2.command)) failOpen.refuseIfOff();
    },
    async "chat.message"(_input, output) {
      const verdict = await later((core) => core.message(output));
      if (verdict?.handled) throw new Error("Thirdshift answered this command.");
      const { id, sessionID } = output.message;
      const ids = (index) => ({ id: `prt_${id.slice(4)}z${index}`, messageID: id, sessionID });
      output.parts.push(...(verdict?.parts ?? []).map((part, index) => ({ ...part, ...ids(index) })));
    },
    async "tool.execute.before"(call2, { args }) {
      const refusal = await later((core) => core.beforeTool(call2, args));
      if (refusal) throw new Error(refusal);
    },
    async "tool.execute.after"({ callID }, output) {
      await now((core) => core.afterTool(callID, Number(output?.metadata?.exit ?? 0)));
    },
    async "shell.env"(input2, output) {
      Object.assign(output.env, await now((core) => core.shellEnv(input2.sessionID)));
    },
    async dispose() {
      await later((core) => core.settle());
      await now((core) => core.free());
    }
  };
}
var opencode_default = { id: "thirdshift", server };
export {
  opencode_default as default
};

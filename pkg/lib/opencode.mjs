import { createRequire } from "node:module";
const require = createRequire(import.meta.url);
var __require = /* @__PURE__ */ ((x) => typeof require !== "undefined" ? require : typeof Proxy !== "undefined" ? new Proxy(x, {
  get: (a, b) => (typeof require !== "undefined" ? require : a)[b]
}) : x)(function(x) {
  if (typeof require !== "undefined") return require.apply(this, arguments);
  throw Error('Dynamic require of "' + x + '" is not supported');
});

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
var CodexGuard = class {
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    CodexGuardFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_codexguard_free(ptr, 0);
  }
  /**
   * @param {HostShim} machine
   * @param {string} orders
   */
  constructor(machine, orders) {
    const ptr0 = passStringToWasm0(orders, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.codexguard_new(machine, ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    this.__wbg_ptr = ret[0];
    CodexGuardFinalization.register(this, this.__wbg_ptr, this);
    return this;
  }
  /**
   * @param {string} tool
   * @param {string} input
   * @returns {Promise<string | undefined>}
   */
  refusal(tool, input2) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(tool, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(input2, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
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
    const ret = wasm.codexguard_refusal(this.__wbg_ptr, ptr0, len0, ptr1, len1);
    return ret;
  }
  /**
   * @param {string} file
   * @returns {boolean}
   */
  shows(file) {
    const ptr0 = passStringToWasm0(file, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.codexguard_shows(this.__wbg_ptr, ptr0, len0);
    return ret !== 0;
  }
  /**
   * @param {string} output
   * @returns {string}
   */
  withoutClosedMatches(output) {
    let deferred2_0;
    let deferred2_1;
    try {
      const ptr0 = passStringToWasm0(output, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len0 = WASM_VECTOR_LEN;
      const ret = wasm.codexguard_withoutClosedMatches(this.__wbg_ptr, ptr0, len0);
      deferred2_0 = ret[0];
      deferred2_1 = ret[1];
      return getStringFromWasm0(ret[0], ret[1]);
    } finally {
      wasm.__wbindgen_free(deferred2_0, deferred2_1, 1);
    }
  }
};
if (Symbol.dispose) CodexGuard.prototype[Symbol.dispose] = CodexGuard.prototype.free;
var CodexSession = class {
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    CodexSessionFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_codexsession_free(ptr, 0);
  }
  /**
   * @param {string} cause
   */
  breakOff(cause) {
    const ptr0 = passStringToWasm0(cause, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.codexsession_breakOff(this.__wbg_ptr, ptr0, len0);
  }
  /**
   * @param {string} line
   */
  hear(line) {
    const ptr0 = passStringToWasm0(line, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.codexsession_hear(this.__wbg_ptr, ptr0, len0);
  }
  /**
   * @param {string} purpose
   */
  constructor(purpose) {
    const ptr0 = passStringToWasm0(purpose, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.codexsession_new(ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    this.__wbg_ptr = ret[0];
    CodexSessionFinalization.register(this, this.__wbg_ptr, this);
    return this;
  }
  /**
   * @param {number} call
   */
  release(call) {
    wasm.codexsession_release(this.__wbg_ptr, call);
  }
  /**
   * @returns {CodexEffect[]}
   */
  takeEffects() {
    const ret = wasm.codexsession_takeEffects(this.__wbg_ptr);
    return ret;
  }
  /**
   * @param {number} call
   * @param {CodexToolResult} result
   */
  toolEnded(call, result) {
    const ret = wasm.codexsession_toolEnded(this.__wbg_ptr, call, result);
    if (ret[1]) {
      throw takeFromExternrefTable0(ret[0]);
    }
  }
};
if (Symbol.dispose) CodexSession.prototype[Symbol.dispose] = CodexSession.prototype.free;
var Opencode2Plugin = class _Opencode2Plugin {
  static __wrap(ptr) {
    const obj = Object.create(_Opencode2Plugin.prototype);
    obj.__wbg_ptr = ptr;
    Opencode2PluginFinalization.register(obj, obj.__wbg_ptr, obj);
    return obj;
  }
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    Opencode2PluginFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_opencode2plugin_free(ptr, 0);
  }
  /**
   * Null for an event that we do not use.
   * @param {string} name
   * @param {any} payload
   * @returns {Promise<HookResult> | null}
   */
  hook(name, payload) {
    const ptr0 = passStringToWasm0(name, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.opencode2plugin_hook(this.__wbg_ptr, ptr0, len0, payload);
    return ret;
  }
  /**
   * Undefined in an agent that we started.
   * @param {HostShim} machine
   * @param {BridgeShim} bridge
   * @param {string} dir
   * @param {string[]} _arguments
   * @returns {Opencode2Plugin | undefined}
   */
  static start(machine, bridge, dir, _arguments) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(dir, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passArrayJsValueToWasm0(_arguments, wasm.__wbindgen_malloc);
      len1 = WASM_VECTOR_LEN;
    } catch (e) {
      if (ptr1) {
        wasm.__externref_drop_slice(ptr1, len1);
        wasm.__wbindgen_free(ptr1, len1 * 4, 4);
      }
      if (ptr0) {
        wasm.__wbindgen_free(ptr0, len0 * 1, 1);
      }
      throw e;
    }
    const ret = wasm.opencode2plugin_start(machine, bridge, ptr0, len0, ptr1, len1);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return ret[0] === 0 ? void 0 : _Opencode2Plugin.__wrap(ret[0]);
  }
};
if (Symbol.dispose) Opencode2Plugin.prototype[Symbol.dispose] = Opencode2Plugin.prototype.free;
var Opencode2Sentinel = class _Opencode2Sentinel {
  static __wrap(ptr) {
    const obj = Object.create(_Opencode2Sentinel.prototype);
    obj.__wbg_ptr = ptr;
    Opencode2SentinelFinalization.register(obj, obj.__wbg_ptr, obj);
    return obj;
  }
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    Opencode2SentinelFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_opencode2sentinel_free(ptr, 0);
  }
  /**
   * @param {HostShim} machine
   * @param {BridgeShim} bridge
   * @param {string} dir
   * @returns {Opencode2Sentinel | undefined}
   */
  static start(machine, bridge, dir) {
    const ptr0 = passStringToWasm0(dir, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.opencode2sentinel_start(machine, bridge, ptr0, len0);
    if (ret[2]) {
      throw takeFromExternrefTable0(ret[1]);
    }
    return ret[0] === 0 ? void 0 : _Opencode2Sentinel.__wrap(ret[0]);
  }
};
if (Symbol.dispose) Opencode2Sentinel.prototype[Symbol.dispose] = Opencode2Sentinel.prototype.free;
var OpencodeOverseer = class {
  __destroy_into_raw() {
    const ptr = this.__wbg_ptr;
    this.__wbg_ptr = 0;
    OpencodeOverseerFinalization.unregister(this);
    return ptr;
  }
  free() {
    const ptr = this.__destroy_into_raw();
    wasm.__wbg_opencodeoverseer_free(ptr, 0);
  }
  compactionBegins() {
    wasm.opencodeoverseer_compactionBegins(this.__wbg_ptr);
  }
  /**
   * @returns {number | undefined}
   */
  endCompaction() {
    const ret = wasm.opencodeoverseer_endCompaction(this.__wbg_ptr);
    return ret[0] === 0 ? void 0 : ret[1];
  }
  /**
   * @returns {string | undefined}
   */
  hold() {
    const ret = wasm.opencodeoverseer_hold(this.__wbg_ptr);
    let v1;
    if (ret[0] !== 0) {
      v1 = getStringFromWasm0(ret[0], ret[1]);
      wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
    }
    return v1;
  }
  /**
   * @param {string} role
   * @param {string} text
   * @returns {boolean}
   */
  isAddedInstructions(role, text) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(role, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(text, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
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
    const ret = wasm.opencodeoverseer_isAddedInstructions(this.__wbg_ptr, ptr0, len0, ptr1, len1);
    return ret !== 0;
  }
  /**
   * @param {number} milliseconds
   * @returns {boolean}
   */
  isLongWait(milliseconds) {
    const ret = wasm.opencodeoverseer_isLongWait(this.__wbg_ptr, milliseconds);
    return ret !== 0;
  }
  /**
   * @param {string} tool
   * @returns {boolean}
   */
  mayOffer(tool) {
    const ptr0 = passStringToWasm0(tool, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    const ret = wasm.opencodeoverseer_mayOffer(this.__wbg_ptr, ptr0, len0);
    return ret !== 0;
  }
  /**
   * @param {number} max_usd
   */
  constructor(max_usd) {
    const ret = wasm.opencodeoverseer_new(max_usd);
    this.__wbg_ptr = ret;
    OpencodeOverseerFinalization.register(this, this.__wbg_ptr, this);
    return this;
  }
  /**
   * @param {string} id
   * @param {number} usd
   */
  noteCost(id, usd) {
    const val2 = +usd;
    const ptr0 = passStringToWasm0(id, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    const len0 = WASM_VECTOR_LEN;
    wasm.opencodeoverseer_noteCost(this.__wbg_ptr, ptr0, len0, val2);
  }
  /**
   * @param {string} tool
   * @param {string} output
   * @returns {string}
   */
  withoutAddedInstructions(tool, output) {
    let deferred3_0;
    let deferred3_1;
    try {
      let ptr0, len0, ptr1, len1;
      try {
        ptr0 = passStringToWasm0(tool, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
        len0 = WASM_VECTOR_LEN;
        ptr1 = passStringToWasm0(output, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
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
      const ret = wasm.opencodeoverseer_withoutAddedInstructions(this.__wbg_ptr, ptr0, len0, ptr1, len1);
      deferred3_0 = ret[0];
      deferred3_1 = ret[1];
      return getStringFromWasm0(ret[0], ret[1]);
    } finally {
      wasm.__wbindgen_free(deferred3_0, deferred3_1, 1);
    }
  }
};
if (Symbol.dispose) OpencodeOverseer.prototype[Symbol.dispose] = OpencodeOverseer.prototype.free;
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
    __wbg_after_db4ae6a971e3a100: function(arg0, arg1, arg2) {
      const ret = arg0.after(arg1, arg2);
      return ret;
    },
    __wbg_body_5950656237daba35: function() {
      return handleError(function(arg0) {
        const ret = arg0.body();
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
    __wbg_call_e0d45c787d446f6b: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.call(getStringFromWasm0(arg1, arg2), arg3);
        return ret;
      }, arguments);
    },
    __wbg_canRead_b3c898317b729881: function(arg0) {
      const ret = arg0.canRead();
      return ret;
    },
    __wbg_crashed_50bf708661e3ed69: function(arg0) {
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
    __wbg_err_7972d2b7c62e51df: function(arg0, arg1, arg2) {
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
    __wbg_facts_fc88280ebd426f15: function(arg0) {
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
    __wbg_hardLink_2c488794639bf4d3: function() {
      return handleError(function(arg0, arg1, arg2, arg3, arg4) {
        const ret = arg0.hardLink(getStringFromWasm0(arg1, arg2), getStringFromWasm0(arg3, arg4));
        return ret;
      }, arguments);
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
    __wbg_isAlive_d5cc104950d76d31: function() {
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
    __wbg_isTerminal_18cd45ac35a4b927: function(arg0) {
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
    __wbg_listVariables_47c35b7184ef5949: function(arg0) {
      const ret = arg0.listVariables;
      return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
    },
    __wbg_list_3ee8209915216ce7: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.list(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_listen_422e72b20dfc89a5: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.listen(getStringFromWasm0(arg1, arg2), arg3);
        return ret;
      }, arguments);
    },
    __wbg_new_0_08dd6fc6210b7713: function() {
      const ret = /* @__PURE__ */ new Date();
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
            return wasm_bindgen__convert__closures_____invoke__h0a5fd3d3788c7d43(a, state0.b, arg02, arg12);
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
            return wasm_bindgen__convert__closures_____invoke__h0a5fd3d3788c7d43(a, state0.b, arg02, arg12);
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
    __wbg_next_6accaa82ceaded31: function() {
      return handleError(function(arg0) {
        const ret = arg0.next();
        return ret;
      }, arguments);
    },
    __wbg_next_842ad6ff42d70ced: function() {
      return handleError(function(arg0) {
        const ret = arg0.next();
        return ret;
      }, arguments);
    },
    __wbg_next_a8b66715790d7b74: function(arg0) {
      const ret = arg0.next;
      return ret;
    },
    __wbg_now_4754f9f05f6dfab4: function() {
      const ret = performance.now();
      return ret;
    },
    __wbg_now_6ee7c0d30965adb1: function() {
      const ret = Date.now();
      return ret;
    },
    __wbg_out_ff234f1023608c17: function(arg0, arg1, arg2) {
      arg0.out(getArrayU8FromWasm0(arg1, arg2));
    },
    __wbg_pid_e2037b6085ad1bc3: function(arg0) {
      const ret = arg0.pid;
      return isLikeNone(ret) ? Number.MAX_SAFE_INTEGER : ret >>> 0;
    },
    __wbg_port_c1b4996eb41f1f1e: function(arg0) {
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
    __wbg_raisedBy_aa0ae16ff0f78fac: function(arg0, arg1) {
      const ret = arg1.raisedBy();
      const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len1 = WASM_VECTOR_LEN;
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
      getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
    },
    __wbg_readLine_4f0830659e22cce5: function() {
      return handleError(function(arg0) {
        const ret = arg0.readLine();
        return ret;
      }, arguments);
    },
    __wbg_read_5c9dd5740db36876: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.read(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_realPath_31c14fd04bc11ce0: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.realPath(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_remove_777732934e3ffef9: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.remove(getStringFromWasm0(arg1, arg2));
        return ret;
      }, arguments);
    },
    __wbg_rename_6b30998864b11cc8: function() {
      return handleError(function(arg0, arg1, arg2, arg3, arg4) {
        const ret = arg0.rename(getStringFromWasm0(arg1, arg2), getStringFromWasm0(arg3, arg4));
        return ret;
      }, arguments);
    },
    __wbg_request_f1cf64eb85c26939: function(arg0) {
      const ret = arg0.request;
      return ret;
    },
    __wbg_resolve_7beb272f3dce1fba: function(arg0) {
      const ret = Promise.resolve(arg0);
      return ret;
    },
    __wbg_respond_0515cb41f26299df: function(arg0, arg1, arg2, arg3) {
      arg0.respond(arg1, arg2, arg3);
    },
    __wbg_run_07e7850a2b5986ba: function() {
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
    __wbg_signalTree_2b31fffebcf6686c: function() {
      return handleError(function(arg0, arg1, arg2) {
        const ret = arg0.signalTree(arg1 >>> 0, arg2);
        return ret;
      }, arguments);
    },
    __wbg_signal_cfa0cc78565c3b76: function(arg0, arg1) {
      arg0.signal(arg1);
    },
    __wbg_signalled_8b7e487a0bbc556c: function() {
      return handleError(function(arg0) {
        const ret = arg0.signalled();
        return ret;
      }, arguments);
    },
    __wbg_spawnDetached_49e5674bf84a9ff0: function() {
      return handleError(function(arg0, arg1, arg2, arg3) {
        const ret = arg0.spawnDetached(arg1, getStringFromWasm0(arg2, arg3));
        return ret;
      }, arguments);
    },
    __wbg_spawn_6bb04676c4f0fe4a: function() {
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
    __wbg_stat_039176aa5985daf3: function() {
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
    __wbg_sync_1f6286090b548990: function() {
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
    __wbg_timeZone_1a237ac2a6562d1c: function(arg0, arg1) {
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
    __wbg_write_36b89e4affc44f86: function() {
      return handleError(function(arg0, arg1, arg2, arg3, arg4) {
        const ret = arg0.write(getStringFromWasm0(arg1, arg2), arg3, arg4);
        return ret;
      }, arguments);
    },
    __wbindgen_generic_0000000000000001: function(arg0, arg1) {
      const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h01667a2cab3009ad);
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
      let v0;
      if (arg0 !== 0) {
        v0 = getStringFromWasm0(arg0, arg1);
        wasm.__wbindgen_free(arg0, arg1 * 1, 1);
      }
      const ret = v0;
      return ret;
    },
    __wbindgen_generic_0000000000000005: function(arg0, arg1) {
      const ret = getStringFromWasm0(arg0, arg1);
      return ret;
    },
    __wbindgen_generic_0000000000000006: function(arg0) {
      const ret = BigInt.asUintN(64, arg0);
      return ret;
    },
    __wbindgen_generic_0000000000000007: function(arg0) {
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
function wasm_bindgen__convert__closures_____invoke__h01667a2cab3009ad(arg0, arg1, arg2) {
  const ret = wasm.wasm_bindgen__convert__closures_____invoke__h01667a2cab3009ad(arg0, arg1, arg2);
  if (ret[1]) {
    throw takeFromExternrefTable0(ret[0]);
  }
}
function wasm_bindgen__convert__closures_____invoke__h0a5fd3d3788c7d43(arg0, arg1, arg2, arg3) {
  wasm.wasm_bindgen__convert__closures_____invoke__h0a5fd3d3788c7d43(arg0, arg1, arg2, arg3);
}
var ClaudePluginFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_claudeplugin_free(ptr, 1));
var CodexGuardFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_codexguard_free(ptr, 1));
var CodexSessionFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_codexsession_free(ptr, 1));
var Opencode2PluginFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_opencode2plugin_free(ptr, 1));
var Opencode2SentinelFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_opencode2sentinel_free(ptr, 1));
var OpencodeOverseerFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_opencodeoverseer_free(ptr, 1));
var OpencodePluginFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
}, unregister: () => {
} } : new FinalizationRegistry((ptr) => wasm.__wbg_opencodeplugin_free(ptr, 1));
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
var manifest = { "commands": [{ "name": "thirdshift:ready", "description": "Show what can be built now, what waits, and what to do next" }, { "name": "thirdshift:exploring", "description": "List the drafts" }, { "name": "thirdshift:graph", "description": "Print the backlog's graph as Mermaid or DOT" }, { "name": "thirdshift:init", "description": "Start a backlog, or add what one lacks" }, { "name": "thirdshift:add", "description": "Add a feature, bug, quick win, pattern or draft" }, { "name": "thirdshift:import", "description": "Bring in the tasks of a TODO.md, spec-kit, Backlog.md, beads or ralph" }, { "name": "thirdshift:ship", "description": "Move finished work to the history, and free what waited for it" }, { "name": "thirdshift:graduate", "description": "Turn a draft into a feature" }, { "name": "thirdshift:lint", "description": "Check the backlog, and make the safe repairs" }, { "name": "thirdshift:review", "description": "Review code, a plan, a spec or a pull request with fresh agents" }, { "name": "thirdshift:onboard", "description": "Change the commands that are detected, or set the project up for a team" }, { "name": "thirdshift:doctor", "description": "Check the hosts, git, gh, the config and the backlog" }, { "name": "thirdshift:intake", "description": "Settle an item's open decisions, and put them on record" }, { "name": "thirdshift:agree", "description": "Read the digest of an item, and agree to unattended work on it" }, { "name": "thirdshift:run", "description": "Carry a sentence, an entry, a spec or a ticket to a reviewed branch, unattended" }, { "name": "thirdshift:revise", "description": "Update outdated docs, or propose lessons for the instruction files" }, { "name": "thirdshift:night", "description": "Work through the backlog until an end time, or rehearse that" }, { "name": "thirdshift:queue", "description": "List the queued GitHub tickets, and whether a run could start on each" }, { "name": "thirdshift:audit", "description": "Show what agents invoked, in runs and in your own sessions" }, { "name": "thirdshift:stop", "description": "Stop this project's work after its current step; a second time, at once" }, { "name": "thirdshift:preview", "description": "Review and merge finished work in a browser, and see and edit the backlog" }, { "name": "thirdshift:shift", "description": "Keep live sessions working until an end time" }, { "name": "thirdshift:status", "description": "Show what is running, what it waits for and until when" }, { "name": "thirdshift:report", "description": "Show the morning report" }, { "name": "thirdshift:show", "description": "Show one item in full, with its diff or its agents' transcripts" }, { "name": "thirdshift:merge", "description": "Merge delivered work, and ship its entry" }, { "name": "thirdshift:rework", "description": "Send work back to a builder with your comment" }, { "name": "thirdshift:reject", "description": "Put an item's work aside, so that it can be built anew" }, { "name": "thirdshift:restore", "description": "Bring back work that you rejected" }, { "name": "thirdshift:help", "description": "List Thirdshift's commands" }, { "name": "thirdshift:revise-code", "description": "The same as /thirdshift:review code" }, { "name": "thirdshift:revise-plan", "description": "The same as /thirdshift:review plan" }, { "name": "thirdshift:revise-spec", "description": "The same as /thirdshift:review spec" }, { "name": "thirdshift:revise-docs", "description": "The same as /thirdshift:revise docs" }, { "name": "thirdshift:revise-lore", "description": "The same as /thirdshift:revise lore" }, { "name": "thirdshift:handover", "description": "The same as /thirdshift:run" }, { "name": "thirdshift:init-backlog", "description": "The same as /thirdshift:init" }, { "name": "thirdshift:spec-agreement", "description": "The same as /thirdshift:agree" }, { "name": "thirdshift:plan-interview", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:intake-interviewer", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:grill-me", "description": "The same as /thirdshift:intake" }, { "name": "thirdshift:review-lead", "description": "The same as /thirdshift:review code --no-fix" }, { "name": "thirdshift:pr-revision", "description": "The same as /thirdshift:run --address" }, { "name": "thirdshift:audit-history", "description": "The same as /thirdshift:audit" }], "tools": [{ "name": "ready", "description": "Show the backlog: what can be built now, what waits and for what, and what to do next.", "schema": { "type": "object", "properties": {}, "required": [] } }, { "name": "add", "description": "Add an entry to the backlog. Use this instead of editing an index.", "schema": { "type": "object", "properties": { "kind": { "type": "string", "enum": ["feature", "bug", "quick-win", "pattern", "draft"], "description": "What it is" }, "title": { "type": "string", "description": "Its title, as plain text" }, "summary": { "type": "string", "description": "What is wanted and why, in a few sentences" }, "requires": { "type": "array", "items": { "type": "string" }, "description": "An entry that it waits for, by title" }, "external": { "type": "array", "items": { "type": "string" }, "description": "Something outside the backlog that it waits for" }, "section": { "type": "string", "description": "The section to put it in, made if missing [default: Open]" }, "breakout": { "type": "boolean", "description": "Also start a file for a longer description" } }, "required": ["kind", "title"] } }, { "name": "ship", "description": "Move a finished backlog entry or slice to the history, and remove every link to it.", "schema": { "type": "object", "properties": { "title": { "type": "string", "description": "Its title or the start of it, `Feature: Slice`, a breakout's file name, or FILE:LINE" }, "note": { "type": "string", "description": "What shipped, for the history" }, "commit": { "type": "string", "description": "The commit that holds the work [default: HEAD]" } }, "required": [] } }, { "name": "graduate", "description": "Turn a backlog draft into a feature.", "schema": { "type": "object", "properties": { "title": { "type": "string", "description": "The draft's title or the start of it" }, "requires": { "type": "array", "items": { "type": "string" }, "description": "An entry that it waits for, by title" }, "external": { "type": "array", "items": { "type": "string" }, "description": "Something outside the backlog that it waits for" }, "section": { "type": "string", "description": "The section to put it in, made if missing [default: Open]" } }, "required": ["title"] } }, { "name": "lint", "description": "Check the backlog's files after editing them by hand.", "schema": { "type": "object", "properties": { "fix": { "type": "boolean", "description": "Unwrap prose, move plain text from Requires to External, and drop links to shipped work" } }, "required": [] } }, { "name": "shift", "description": "When asked to keep working unattended until some time, propose a shift. The person confirms it.", "schema": { "type": "object", "properties": { "until": { "type": "string", "description": "The time of day to end at, such as 8 or 07:30" }, "span": { "type": "string", "description": "How long to go on, such as 6h or 90m" } }, "required": [] } }, { "name": "tonight", "description": "When asked to make a goal, spec or epic tonight's work: read the code, split the work into entries that can each be built, tested and reviewed alone, and propose the night. The person confirms it.", "schema": { "type": "object", "properties": { "entries": { "type": "array", "items": { "type": "object", "properties": { "title": { "type": "string", "description": "A few words. An open backlog entry's title takes that entry." }, "summary": { "type": "string", "description": "What to build and how to tell that it works, for a builder who has not seen this conversation" }, "requires": { "type": "array", "items": { "type": "string", "description": "The title of an entry that must be built first" } }, "bug": { "type": "boolean" } }, "required": ["title", "summary"] } }, "until": { "type": "string", "description": "The end that the person gave, such as 7:30 or 8h. Empty if they gave none." } }, "required": ["entries"] } }, { "name": "init", "description": "Start a backlog in this project.", "schema": { "type": "object", "properties": { "ignore": { "type": "boolean", "description": "Keep the backlog out of git" } }, "required": [] } }, { "name": "lore", "description": "Hand over what went wrong. Call it only when a Thirdshift brief says to.", "schema": { "type": "object", "properties": { "event": { "type": "array", "items": { "type": "string" }, "description": "A correction, or a mistake and its cause, to learn from" } }, "required": [] } }, { "name": "correct", "description": "Propose a corrected install or check command. Call it only when a Thirdshift brief says to.", "schema": { "type": "object", "properties": { "set": { "type": "array", "items": { "type": "string" }, "description": `Change a line, such as test="make check". The names include install, lint, typecheck, format and each package's` } }, "required": [] } }, { "name": "record", "description": "Save the decisions of an intake. Call it only when a Thirdshift brief says to.", "schema": { "type": "object", "properties": { "item": { "type": "string", "description": "As the brief names it. Empty for a new draft.", "default": "" }, "spec": { "type": "string", "description": "Drafts and JIRA tickets only: the whole spec in Markdown, under a # title.", "default": "" }, "goal": { "type": "string", "default": "" }, "exclusions": { "type": "array", "items": { "type": "string" }, "default": [] }, "decisions": { "type": "array", "items": { "type": "object", "properties": { "id": { "description": "An existing row's id replaces that row.", "type": "string", "default": "" }, "decision": { "description": "If you asked: the question, word for word.", "type": "string" }, "resolution": { "type": "string", "default": "" }, "provenance": { "type": "string", "enum": ["user-answered", "user-delegated", "codebase-derived", "ticket-sourced", "deferred", "agent-proposed"] }, "quote": { "description": "The person's own typed words, if they settled it without a question.", "type": "string", "default": "" }, "pauses": { "description": "Deferred only: no default is safe.", "type": "boolean", "default": false } }, "additionalProperties": false, "required": ["decision", "provenance"] } }, "surfaces": { "type": "array", "items": { "type": "object", "properties": { "surface": { "type": "string" }, "disposition": { "description": '"decided (D-n)" or "out-of-scope \u2014 reason"', "type": "string" } }, "additionalProperties": false, "required": ["surface", "disposition"] } }, "checks": { "type": "array", "items": { "type": "string" }, "description": "Shell commands that prove this item, beyond the project's checks.", "default": [] }, "frames": { "type": "array", "items": { "type": "array", "items": { "type": "string" }, "minItems": 4, "maxItems": 4 }, "description": "Each is [route, state, frame link, what it must show].", "default": [] }, "frame_images": { "type": "array", "items": { "type": "string" }, "description": "An image file for each frame, in order.", "default": [] }, "no_design": { "type": "string", "description": "Why there are no frames.", "default": "" }, "rigor": { "type": "string", "description": "light, standard or thorough, only if the person chose one.", "default": "" } } } }] };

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
    hardLink: (file, name) => fs.linkSync(file, name),
    remove: (file) => fs.lstatSync(file).isDirectory() ? fs.rmdirSync(file) : fs.unlinkSync(file),
    list: (dir) => fs.readdirSync(dir, { withFileTypes: true }).map((e) => ({ name: e.name, kind: kindOf(e) })),
    stat(file) {
      const stat = fs.statSync(file);
      return { kind: kindOf(stat), size: stat.size, mtimeMs: stat.mtimeMs, permissions: stat.mode & 511 };
    },
    realPath: (file) => fs.realpathSync.native(file),
    spawn: (command) => spawn(packageRoot2, command),
    async spawnDetached(command, log) {
      fs.mkdirSync(path.dirname(log), { recursive: true });
      const output = fs.openSync(log, "a", 384);
      const child = start(packageRoot2, command, ["ignore", output, output], true);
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
function start(packageRoot2, command, stdio, detached) {
  const [program = "", ...args] = command.argv;
  const env = Object.fromEntries(Object.entries({ ...process.env, ...command.env }).filter(([, v]) => v !== null));
  const options2 = { cwd: command.cwd, env, stdio, detached, windowsHide: true };
  const starter = isWindows ? __require(`${packageRoot2}/lib/spawn.cjs`) : __require("node:child_process");
  return starter.spawn(program, args, {
    ...options2,
    windowsVerbatimArguments: program === "cmd"
  });
}
function started(child) {
  return new Promise((resolve, reject) => child.on("error", reject).on("spawn", () => resolve(child.pid ?? 0)));
}
async function spawn(packageRoot2, command) {
  const isWatched = command.diesWithUs && !isWindows;
  if (isWatched) startWatchdog();
  const child = start(packageRoot2, command, "pipe", !isWindows);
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

// js/opencode-core.ts
import fs2 from "node:fs";
import path2 from "node:path";
import { fileURLToPath } from "node:url";
var packageRoot = path2.dirname(path2.dirname(fileURLToPath(import.meta.url)));
function processWide(name) {
  const holder = globalThis;
  return holder[/* @__PURE__ */ Symbol.for(`thirdshift.${name}`)] ??= /* @__PURE__ */ new Map();
}
async function loadCore() {
  const file = path2.join(packageRoot, "lib/core.wasm");
  const key = `${file} ${fs2.statSync(file).mtimeMs}`;
  const modules = processWide("modules");
  const compiled = modules.get(key) ?? WebAssembly.compile(fs2.readFileSync(file));
  modules.set(key, compiled);
  initSync({ module: await compiled });
}

// js/opencode-1.ts
var guard;
async function server(host) {
  const { client, directory } = host;
  if (process.env.THIRDSHIFT_AGENT) return {};
  const call = async (method, options2) => {
    if (method === "server.address") {
      const address = host.serverUrl;
      return { data: { href: address?.href, isMadeAnew: address !== host.serverUrl } };
    }
    if (method === "process.arguments") return { data: process.argv };
    const [group = "", name = ""] = method.split(".");
    const { data, error } = await client[group]?.[name]?.(options2) ?? { error: `opencode has no ${method}` };
    return { data, error };
  };
  const failOpen = guard ??= new FailOpen((message) => {
    void call("app.log", { body: { service: "thirdshift", level: "error", message } });
    void call("tui.showToast", { body: { message, variant: "error" } });
  });
  const started2 = failOpen.later(async () => {
    await loadCore();
    return OpencodePlugin.start(nodeMachine(packageRoot, "node"), { call, crashed: failOpen.crashed }, directory);
  });
  let isDisposed = false;
  const now = async (work) => {
    const core = await started2;
    return core && !isDisposed ? failOpen.now(() => work(core)) : void 0;
  };
  const later = async (work) => {
    const core = await started2;
    return core && !isDisposed ? failOpen.later(() => work(core)) : void 0;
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
      await now((core) => {
        isDisposed = true;
        core.free();
      });
    }
  };
}

// js/opencode-rpc.ts
var object = { type: "object" };
var definition = {
  id: "thirdshift",
  methods: { opened: { input: object, output: object }, sends: { input: object, output: object } },
  events: { toast: { schema: object }, form: { schema: object }, loaded: { schema: object } }
};

// js/opencode-2.ts
async function setup(context) {
  if (process.env.THIRDSHIFT_AGENT) return void 0;
  const { directory } = context.location;
  const sentinels = processWide("sentinels");
  sentinels.get(directory)?.free();
  sentinels.delete(directory);
  const windows = await context.rpc.register(definition, {
    async opened(input2) {
      await hook("window-opened", input2);
      return {};
    },
    async sends(input2) {
      await hook("window-sends", input2);
      return {};
    }
  });
  const folders = processWide("folders");
  const toast = (shown) => windows.events.emit("toast", shown);
  const failOpen = new FailOpen((message) => {
    console.error(message);
    toast({ message, variant: "error" }).catch(() => {
    });
  });
  const call = caller(context, {
    "service.post": post,
    "window.form": (form) => windows.events.emit("form", form),
    "window.toast": toast,
    "folders.hook": (name) => Promise.all([...folders.values()].map((hookOfOne) => hookOfOne(name, {})))
  });
  const bridge = { call, crashed: failOpen.crashed };
  const machine = serviceMachine();
  const started2 = failOpen.later(async () => {
    await loadCore();
    return Opencode2Plugin.start(machine, bridge, directory, process.argv);
  });
  const unloaded = new AbortController();
  async function hook(name, payload) {
    const core = await started2;
    if (!core || unloaded.signal.aborted) return void 0;
    const result = await failOpen.later(() => core.hook(name, payload));
    if (result?.refusal) throw new Error(result.refusal);
    return result;
  }
  folders.set(directory, hook);
  await context.command.transform((editor) => {
    for (const { name, description } of manifest.commands) {
      const execute = async ({ sessionID, prompt }) => {
        await hook("command", { sessionID, name, text: prompt.text });
        failOpen.refuseIfOff();
      };
      editor.add({ name, description, execute });
    }
  });
  await context.tool.transform((editor) => {
    for (const { name, description, schema } of manifest.tools) {
      const execute = async (input2, { sessionID }) => {
        const result = await hook("tool", { sessionID, name, input: input2 });
        if (!result) throw new Error("Thirdshift is off.");
        return { content: result.content };
      };
      editor.add({ name: `thirdshift_${name}`, description, input: schema, options: { codemode: false }, execute });
    }
  });
  await context.session.hook("prompt", async ({ sessionID, prompt, metadata }) => {
    await hook("prompt", { sessionID, text: prompt.text, metadata });
  });
  await context.tool.hook("execute.before", async ({ sessionID, tool, id, input: input2 }) => {
    await hook("before-tool", { sessionID, name: tool, id, input: input2 });
  });
  await context.tool.hook("execute.after", async ({ id, status, result }) => {
    await hook("after-tool", { id, status, exit: result?.metadata?.exit });
  });
  await context.shell.hook("create.before", async ({ command, env }) => {
    Object.assign(env, (await hook("shell", { text: command }))?.env);
  });
  const follow = async () => {
    for await (const event of context.event.subscribe({ signal: unloaded.signal })) await hook(event.type, event);
  };
  follow().catch((error) => unloaded.signal.aborted || failOpen.crashed(error));
  await windows.events.emit("loaded", {});
  return async () => {
    await hook("unload", {});
    unloaded.abort();
    if (folders.get(directory) === hook) folders.delete(directory);
    const core = await started2;
    if (!core) return;
    failOpen.now(() => {
      core.free();
      sentinels.set(directory, Opencode2Sentinel.start(machine, bridge, directory));
    });
  };
}
function caller(context, added) {
  const methods = {
    ...added,
    "session.find": (input2) => context.session.get(input2).catch((error) => {
      if (error?._tag !== "Session.NotFoundError") throw error;
    }),
    "session.latest": async ({ sessionID, count }) => (await context.session.context({ sessionID })).slice(-count)
  };
  const groups = context;
  return async (method, argument) => {
    const [group = "", name = ""] = method.split(".");
    const found = methods[method] ?? groups[group]?.[name];
    if (!found) throw new Error(`opencode has no ${method}`);
    return found(argument);
  };
}
async function post({ url, password, body }) {
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  const headers = { authorization, "content-type": "application/json", connection: "close" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
}
function serviceMachine() {
  return {
    ...nodeMachine(packageRoot, "node"),
    after(ms, wake) {
      const timer = setTimeout(wake, ms).unref();
      return () => clearTimeout(timer);
    }
  };
}

// js/opencode.ts
var opencode_default = { id: "thirdshift", server, setup };
export {
  opencode_default as default
};

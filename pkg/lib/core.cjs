"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// js/generated/core.js
var core_exports = {};
__export(core_exports, {
  ClaudePlugin: () => ClaudePlugin,
  CodexGuard: () => CodexGuard,
  CodexSession: () => CodexSession,
  Opencode2Plugin: () => Opencode2Plugin,
  Opencode2Sentinel: () => Opencode2Sentinel,
  OpencodeOverseer: () => OpencodeOverseer,
  OpencodePlugin: () => OpencodePlugin,
  default: () => __wbg_init,
  initSync: () => initSync,
  pluginManifest: () => pluginManifest,
  runCli: () => runCli,
  start: () => start
});
module.exports = __toCommonJS(core_exports);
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
  refusal(tool, input) {
    let ptr0, len0, ptr1, len1;
    try {
      ptr0 = passStringToWasm0(tool, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      len0 = WASM_VECTOR_LEN;
      ptr1 = passStringToWasm0(input, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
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
  tool(session, name, input) {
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
    const ret = wasm.opencodeplugin_tool(this.__wbg_ptr, ptr0, len0, ptr1, len1, input);
    return ret;
  }
};
if (Symbol.dispose) OpencodePlugin.prototype[Symbol.dispose] = OpencodePlugin.prototype.free;
function pluginManifest() {
  const ret = wasm.pluginManifest();
  return ret;
}
function runCli(machine, terminal, cwd, args) {
  let ptr0, len0, ptr1, len1;
  try {
    ptr0 = passStringToWasm0(cwd, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
    len0 = WASM_VECTOR_LEN;
    ptr1 = passArrayJsValueToWasm0(args, wasm.__wbindgen_malloc);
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
  const ret = wasm.runCli(machine, terminal, ptr0, len0, ptr1, len1);
  return ret;
}
function start() {
  wasm.start();
}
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
function __wbg_finalize_init(instance, module2) {
  wasmInstance = instance;
  wasm = instance.exports;
  wasmModule = module2;
  cachedDataViewMemory0 = null;
  cachedUint8ArrayMemory0 = null;
  wasm.__wbindgen_start();
  return wasm;
}
async function __wbg_load(module2, imports) {
  if (typeof Response === "function" && module2 instanceof Response) {
    if (!module2.ok) {
      throw new Error(`failed to fetch Wasm: ${module2.status} ${module2.statusText} fetching '${module2.url}'`);
    }
    if (typeof WebAssembly.instantiateStreaming === "function") {
      try {
        return await WebAssembly.instantiateStreaming(module2, imports);
      } catch (e) {
        const validResponse = expectedResponseType(module2.type);
        if (validResponse && module2.headers.get("Content-Type") !== "application/wasm") {
          console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n", e);
        } else {
          throw e;
        }
      }
    }
    const bytes = await module2.arrayBuffer();
    return await WebAssembly.instantiate(bytes, imports);
  } else {
    const instance = await WebAssembly.instantiate(module2, imports);
    if (instance instanceof WebAssembly.Instance) {
      return { instance, module: module2 };
    } else {
      return instance;
    }
  }
  function expectedResponseType(type) {
    switch (type) {
      case "basic":
      case "cors":
      case "default":
        return true;
    }
    return false;
  }
}
function initSync(module2) {
  if (wasm !== void 0) return wasm;
  if (module2 !== void 0) {
    if (Object.getPrototypeOf(module2) === Object.prototype) {
      ({ module: module2 } = module2);
    } else {
      console.warn("using deprecated parameters for `initSync()`; pass a single object instead");
    }
  }
  const imports = __wbg_get_imports();
  if (!(module2 instanceof WebAssembly.Module)) {
    module2 = new WebAssembly.Module(module2);
  }
  const instance = new WebAssembly.Instance(module2, imports);
  return __wbg_finalize_init(instance, module2);
}
var __wbg_init_promise;
async function __wbg_init(module_or_path) {
  if (wasm !== void 0) return wasm;
  if (__wbg_init_promise === void 0) {
    __wbg_init_promise = __wbg_init_once(module_or_path);
    __wbg_init_promise.catch(() => {
      __wbg_init_promise = void 0;
    });
  }
  return __wbg_init_promise;
}
async function __wbg_init_once(module_or_path) {
  if (module_or_path !== void 0) {
    if (Object.getPrototypeOf(module_or_path) === Object.prototype) {
      ({ module_or_path } = module_or_path);
    } else {
      console.warn("using deprecated parameters for the initialization function; pass a single object instead");
    }
  }
  const imports = __wbg_get_imports();
  if (typeof module_or_path === "string" || typeof Request === "function" && module_or_path instanceof Request || typeof URL === "function" && module_or_path instanceof URL) {
    module_or_path = fetch(module_or_path);
  }
  const { instance, module: module2 } = await __wbg_load(await module_or_path, imports);
  return __wbg_finalize_init(instance, module2);
}
// Annotate the CommonJS export names for ESM import in node:
0 && (module.exports = {
  ClaudePlugin,
  CodexGuard,
  CodexSession,
  Opencode2Plugin,
  Opencode2Sentinel,
  OpencodeOverseer,
  OpencodePlugin,
  initSync,
  pluginManifest,
  runCli,
  start
});

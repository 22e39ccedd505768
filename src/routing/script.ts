import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import release from '@jitl/quickjs-wasmfile-release-sync'
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core'
import { storableText } from '../values/text.js'
import { isObject } from './json.js'
import { MIB } from './sandbox-protocol.js'
import { INSTALL_GLOBALS } from './script-globals.js'
import { ScriptHost } from './script-host.js'

// Node's types leave WebAssembly out.
interface Memory {
  buffer: ArrayBuffer
}
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>
  Memory: new (pages: { initial: number; maximum: number }) => Memory
}

const PAGE = 64 * 1024
/** The least that this build of QuickJS accepts. Pages that are never touched cost nothing. */
const INITIAL_MEMORY = 16 * MIB
const INITIAL_HEAP = 256 * 1024
const MAX_HEAP = 64 * MIB
const MAX_STACK = 256 * 1024
const FILE_NAME = 'transform.js'

const wasmFile = createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')
const wasmModule = await WebAssembly.compile(await readFile(wasmFile))

/** Runs before the tenant's code, and evaluates to the function that calls its handler. */
const PRELUDE = `
  globalThis.console = { log() {}, info() {}, warn() {}, error() {}, debug() {} };
  (({ parse, stringify }, Promise) => (input) => {
    const result = handler(parse(input))
    if (result instanceof Promise) throw 'handler must not be async'
    return stringify(result) ?? 'null'
  })(JSON, Promise)`

/** The script threw, and its engine is still fit to use. */
export class ScriptError extends Error {}

/**
 * One tenant's script in a WebAssembly instance of its own. Even a fault in QuickJS can then reach no
 * other tenant's data, and the memory's maximum is a limit that QuickJS does not have to enforce.
 * Nothing is freed by hand: the garbage collector takes the whole instance.
 */
export class Script {
  readonly #memory: Memory
  readonly #context: QuickJSContext
  readonly #host = new ScriptHost()
  #callHandler: QuickJSHandle | undefined

  private constructor(memory: Memory, context: QuickJSContext) {
    this.#memory = memory
    this.#context = context
  }

  static async create(): Promise<Script> {
    const wasmMemory = new WebAssembly.Memory({
      initial: INITIAL_MEMORY / PAGE,
      maximum: (INITIAL_MEMORY + MAX_HEAP) / PAGE,
    })
    // Most of the initial memory is reserved and left untouched. A script that needs more than a
    // little must then grow the memory, which is how `bytes` sees what it really uses.
    const reserve = ({ _malloc }: { _malloc(bytes: number): number }) =>
      _malloc(INITIAL_MEMORY - INITIAL_HEAP - _malloc(1))
    const emscriptenModule = { postRun: [reserve], print() {}, printErr() {} } as object
    const quickJs = await newQuickJSWASMModuleFromVariant(
      // The package's types describe its CommonJS build.
      newVariant(release as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory, emscriptenModule }),
    )
    return new Script(wasmMemory, quickJs.newRuntime({ maxStackSizeBytes: MAX_STACK }).newContext())
  }

  /** About the most memory that the script can be holding. */
  get bytes(): number {
    return this.#memory.buffer.byteLength - INITIAL_MEMORY + INITIAL_HEAP + MAX_STACK
  }

  get isLoaded(): boolean {
    return this.#callHandler !== undefined
  }

  /** Runs the script's top-level code. */
  load(code: string): void {
    const context = this.#context
    const evaluate = (source: string, name: string) =>
      this.#unwrap(context.evalCode(source, name, { type: 'global' }))
    const host = context.newFunction('host', (request) =>
      context.newString(this.#host.answer(context.getString(request))),
    )
    const compare = context.newFunction('compare', (a, b, format) =>
      context.newNumber(
        this.#host.compare(context.getString(a), context.getString(b), context.getString(format)),
      ),
    )
    this.#unwrap(
      context.callFunction(evaluate(INSTALL_GLOBALS, 'prelude.js'), context.undefined, host, compare),
    )
    const callHandler = evaluate(PRELUDE, 'prelude.js')
    evaluate(code, FILE_NAME)
    if (context.getString(evaluate('typeof handler', 'prelude.js')) !== 'function') {
      throw new ScriptError('must define function handler(webhook)')
    }
    this.#callHandler = callHandler
  }

  /** Calls the handler. Its argument and its result cross as JSON text. */
  call(webhookJson: string): string {
    const context = this.#context
    this.#host.beginRun()
    return context
      .newString(webhookJson)
      .consume((input) =>
        this.#unwrap(context.callFunction(this.#callHandler as QuickJSHandle, context.undefined, input)),
      )
      .consume((result) => context.getString(result))
  }

  #unwrap(result: ReturnType<QuickJSContext['evalCode']>): QuickJSHandle {
    if (!result.error) return result.value
    const thrown: unknown = result.error.consume((error) => this.#context.dump(error))
    // With no memory left, QuickJS cannot build the error that says so.
    const isFull = this.bytes > MAX_HEAP * 0.9 && !thrown
    if (isFull || (isObject(thrown) && thrown.message === 'out of memory')) {
      throw new RangeError(`it needs more than ${MAX_HEAP / MIB} MiB of memory`)
    }
    throw new ScriptError(describe(thrown))
  }
}

function describe(thrown: unknown): string {
  if (!isObject(thrown) || typeof thrown.message !== 'string') {
    return storableText(typeof thrown === 'object' ? JSON.stringify(thrown) : String(thrown), 500)
  }
  const stack = typeof thrown.stack === 'string' ? thrown.stack : ''
  const [, line, column] = /transform\.js:(\d{1,9}):(\d{1,9})/.exec(stack) ?? []
  const name = typeof thrown.name === 'string' ? thrown.name : 'Error'
  const text = storableText(`${name}: ${thrown.message}`, 500)
  return line ? `${text} (line ${line}, column ${column})` : text
}

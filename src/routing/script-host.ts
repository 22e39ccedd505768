// All that a script can ask of Node: pure functions of text, for the globals in script-globals.ts. Only
// JSON crosses, in either direction, and a request is never trusted to have the right form.
import { messageOf } from '../errors.js'
import { MIB } from './sandbox-protocol.js'
import { GLOBAL_PARTS, INTL_METHODS, URL_FIELDS } from './script-globals.js'

/** Node's native code cannot be stopped at the time limit, so what it is given is bounded. */
const MAX_REQUEST = 8 * MIB
const MAX_SHORT_REQUEST = 64 * 1024
const TAKE_LONG_TEXT = ['btoa', 'atob', 'parseQuery', 'writeQuery']
/** A formatter takes memory that the script's own limit does not count. */
const MAX_FORMATS = 100
const MAX_KEPT_FORMATTERS = 500
/** Without it, the text would depend on the settings of the machine that made the attempt. */
const DEFAULT_LOCALE = 'en-US'

type Kind = keyof typeof INTL_METHODS
type Formatter = Record<string, (...args: unknown[]) => unknown>
type Format = [locales: string[], options: object | null]

/** Shared between tenants, as a formatter cannot be changed. */
const formatters = new Map<string, Formatter>()

const fieldsOf = (url: URL) =>
  Object.fromEntries([...URL_FIELDS, 'origin' as const].map((name) => [name, url[name]]))

const unpack = ([type, value]: [string, string]) =>
  type === 'number'
    ? Number(value)
    : type === 'bigint'
      ? BigInt(value)
      : type === 'undefined'
        ? undefined
        : value

function checkLength(length: number, limit: number): void {
  if (length > limit) throw new RangeError(`The text is over the limit of ${limit} characters`)
}

/** Answers the requests of one script. */
export class ScriptHost {
  readonly #formats = new Set<string>()

  readonly #services: Record<string, (...args: never[]) => unknown> = {
    source: (name: string) => GLOBAL_PARTS.get(name),
    btoa: (text: string) => btoa(text),
    atob: (text: string) => atob(text),
    parseQuery: (text: string) => [...new URLSearchParams(text)],
    writeQuery: (pairs: [string, string][]) => new URLSearchParams(pairs).toString(),
    parseUrl: (url: string, base?: string) => fieldsOf(new URL(url, base)),
    changeUrl(href: string, name: (typeof URL_FIELDS)[number], value: string) {
      if (!URL_FIELDS.includes(name)) throw new TypeError('A URL has no such field')
      const url = new URL(href)
      url[name] = value
      return fieldsOf(url)
    },
    lowerCase: (text: string, locales: string[]) => text.toLocaleLowerCase(locales[0] ?? DEFAULT_LOCALE),
    upperCase: (text: string, locales: string[]) => text.toLocaleUpperCase(locales[0] ?? DEFAULT_LOCALE),
    intl: (kind: Kind, format: Format, method: string, args: [string, string][]) => {
      const methods = Object.hasOwn(INTL_METHODS, kind) ? [...INTL_METHODS[kind], 'resolvedOptions'] : []
      if (!methods.includes(method)) throw new TypeError('Intl has no such method')
      return this.#formatter(kind, format)[method]?.(...args.map(unpack))
    },
  }

  /** Each run of the handler has the whole limit on formats. */
  beginRun(): void {
    this.#formats.clear()
  }

  /** Takes `[service, ...arguments]`, and gives `{ value }` or an error's `{ name, message }`. */
  answer(requestJson: string): string {
    try {
      const name = /^\["(\w+)"/.exec(requestJson)?.[1] ?? ''
      const limit = TAKE_LONG_TEXT.includes(name) ? MAX_REQUEST : MAX_SHORT_REQUEST
      checkLength(requestJson.length, limit)
      if (!Object.hasOwn(this.#services, name)) throw new TypeError('There is no such function')
      const [, ...args] = JSON.parse(requestJson) as never[]
      return JSON.stringify({ value: this.#services[name]?.(...args) })
    } catch (error) {
      return JSON.stringify({ name: (error as Error).name, message: messageOf(error) })
    }
  }

  /** `localeCompare`. Each argument is JSON, except that the default format is empty. */
  compare(a: string, b: string, format: string): number {
    checkLength(a.length + b.length + format.length, MAX_SHORT_REQUEST)
    const collator = this.#formatter('Collator', format ? JSON.parse(format) : [[], null])
    return collator.compare?.(JSON.parse(a), JSON.parse(b)) as number
  }

  #formatter(kind: Kind, [locales, options]: Format): Formatter {
    const key = JSON.stringify([kind, locales, options])
    if (this.#formats.size === MAX_FORMATS && !this.#formats.has(key)) {
      throw new RangeError(`A script may use ${MAX_FORMATS} different locale formats for one event`)
    }
    this.#formats.add(key)
    let formatter = formatters.get(key)
    if (!formatter) {
      const Class = Intl[kind] as unknown as new (locales: string[], options: object) => Formatter
      formatter = new Class([...locales, DEFAULT_LOCALE], options ?? {})
      if (formatters.size === MAX_KEPT_FORMATTERS) formatters.clear()
      formatters.set(key, formatter)
    }
    return formatter
  }
}

// What a script expects of JavaScript and QuickJS lacks. This code runs inside the sandbox, and leaves the
// real work to script-host.ts. Each part is compiled on first use, so other scripts do not pay for it.

/** A function of the two that `ScriptHost` offers. It runs before the tenant's code. */
export const INSTALL_GLOBALS = `(host, compare) => {
  const { parse, stringify } = JSON, { defineProperty } = Object, evaluate = eval, global = globalThis
  const ask = (...request) => {
    const { value, name, message } = parse(host(stringify(request)))
    if (name === undefined) return value
    throw name === 'TypeError' ? new TypeError(message)
      : name === 'RangeError' ? new RangeError(message) : Object.assign(new Error(message), { name })
  }
  const loaded = Object.create(null)
  const part = (name) => loaded[name] ??= evaluate(ask('source', name))(ask, global)
  for (const [name, from] of [['URL', 'url'], ['URLSearchParams', 'url'], ['Intl', 'intl']]) {
    const set = (value) => defineProperty(global, name, { value, writable: true, configurable: true })
    defineProperty(global, name, { get: () => part(from)[name], set, configurable: true })
  }
  for (const name of ['btoa', 'atob']) global[name] = (text) => ask(name, '' + text)
  const localise = (type, ...names) => names.forEach((name) => defineProperty(type.prototype, name, {
    value(...args) { return part('intl')[type.name][name](this, ...args) }, writable: true, configurable: true,
  }))
  for (const type of [Number, BigInt, Array, Object.getPrototypeOf(Int8Array)]) localise(type, 'toLocaleString')
  localise(Date, 'toLocaleString', 'toLocaleDateString', 'toLocaleTimeString')
  localise(String, 'toLocaleLowerCase', 'toLocaleUpperCase')
  // A sort calls this thousands of times, so it takes the shortest way.
  String.prototype.localeCompare = function (other, locales, options) {
    const format = locales === undefined && options === undefined ? '' : stringify([[locales ?? []].flat(), options])
    return compare(stringify('' + this), stringify('' + other), format)
  }
}`

/** The methods of each class of `Intl` that a script can call. */
export const INTL_METHODS = {
  Collator: ['compare'],
  DateTimeFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  DisplayNames: ['of'],
  ListFormat: ['format', 'formatToParts'],
  NumberFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  PluralRules: ['select', 'selectRange'],
  RelativeTimeFormat: ['format', 'formatToParts'],
}

// A script may declare its own `URL` or `String`, so the parts take what they need from the global object.
const INTL_PART = `(ask, { Array, Date, Object, String }) => {
  // JSON has no NaN or BigInt, so each argument crosses with its type.
  const pack = (value) => {
    if (value instanceof Object) value = value[Symbol.iterator] && !(value instanceof String) ? [...value] : value.valueOf()
    const isNumber = typeof value === 'number' || typeof value === 'bigint'
    return [typeof value, isNumber ? (Object.is(value, -0) ? '-0' : String(value)) : value]
  }
  const call = (kind, locales, options, method, ...args) => ask('intl', kind, [locales, options], method, args.map(pack))
  const listOf = (locales) => locales === undefined ? [] : [locales].flat()

  const Intl = {}
  for (const [kind, methods] of Object.entries(${JSON.stringify(INTL_METHODS)})) {
    Intl[kind] = function (locales, options) {
      const bound = (method) => call.bind(null, kind, listOf(locales), { ...options }, method)
      const self = Object.create((new.target ?? Intl[kind]).prototype)
      for (const method of [...methods, 'resolvedOptions']) self[method] = bound(method)
      // Bad options throw here, as they do in any other engine.
      self.resolvedOptions()
      return self
    }
  }

  const number = (value, locales, options) => call('NumberFormat', listOf(locales), options, 'format', value)
  const list = (items, ...args) => Array.from(items, (item) => item?.toLocaleString(...args) ?? '').join()
  const DAY = ['year', 'month', 'day'], TIME = ['hour', 'minute', 'second']
  const ANY_DAY = [...DAY, 'weekday'], ANY_TIME = [...TIME, 'dayPeriod', 'fractionalSecondDigits']
  const date = (enough, defaults) => (value, locales, options) => {
    if (isNaN(value.getTime())) return 'Invalid Date'
    const all = { ...options }
    if ([...enough, 'dateStyle', 'timeStyle'].every((name) => all[name] === undefined))
      for (const name of defaults) all[name] = 'numeric'
    return call('DateTimeFormat', listOf(locales), all, 'format', value)
  }
  return {
    Intl,
    Number: { toLocaleString: number },
    BigInt: { toLocaleString: number },
    Array: { toLocaleString: list },
    TypedArray: { toLocaleString: list },
    Date: {
      toLocaleString: date([...ANY_DAY, ...ANY_TIME], [...DAY, ...TIME]),
      toLocaleDateString: date(ANY_DAY, DAY),
      toLocaleTimeString: date(ANY_TIME, TIME),
    },
    String: {
      toLocaleLowerCase: (text, locales) => ask('lowerCase', String(text), listOf(locales)),
      toLocaleUpperCase: (text, locales) => ask('upperCase', String(text), listOf(locales)),
    },
  }
}`

/** The fields of a URL that can be set. */
export const URL_FIELDS = [
  'href',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const

const URL_PART = `(ask, { Array, Object, String }) => {
  let follow

  class URLSearchParams {
    #pairs
    #onChange
    static {
      follow = (params, search, onChange) => {
        params.#pairs = ask('parseQuery', search)
        params.#onChange = onChange
        return params
      }
    }
    constructor(init = '') {
      if (!(init instanceof Object)) this.#pairs = ask('parseQuery', String(init))
      else this.#pairs = Array.from(init[Symbol.iterator] ? init : Object.entries(init), (pair) => {
        if (typeof pair === 'string' || [...pair].length !== 2) throw new TypeError('Each pair must be [name, value]')
        return [...pair].map(String)
      })
    }
    #change(pairs) {
      this.#pairs = pairs
      this.#onChange?.()
    }
    #is = (name, value) => (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value))
    get size() { return this.#pairs.length }
    get(name) { return this.#pairs.find(this.#is(name))?.[1] ?? null }
    getAll(name) { return this.#pairs.filter(this.#is(name)).map((pair) => pair[1]) }
    has(name, value) { return this.#pairs.some(this.#is(name, value)) }
    append(name, value) {
      this.#pairs.push([String(name), String(value)])
      this.#onChange?.()
    }
    delete(name, value) {
      const matches = this.#is(name, value)
      this.#change(this.#pairs.filter((pair) => !matches(pair)))
    }
    set(name, value) {
      const first = this.#pairs.find(this.#is(name))
      if (!first) return this.append(name, value)
      first[1] = String(value)
      this.#change(this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]))
    }
    sort() { this.#change(this.#pairs.sort(([a], [b]) => a < b ? -1 : a > b ? 1 : 0)) }
    forEach(visit, self) { for (const [name, value] of this) visit.call(self, value, name, this) }
    *entries() { for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]] }
    *keys() { for (const [name] of this) yield name }
    *values() { for (const [, value] of this) yield value }
    [Symbol.iterator]() { return this.entries() }
    toString() { return ask('writeQuery', this.#pairs) }
  }

  class URL {
    #fields
    #params
    #paramsChanged = false
    static {
      for (const name of ${JSON.stringify(URL_FIELDS)}) {
        Object.defineProperty(this.prototype, name, {
          get() { return this.#current()[name] },
          set(value) {
            this.#fields = ask('changeUrl', this.href, name, String(value))
            if (this.#params) this.#follow(this.#params)
          },
        })
      }
    }
    static parse(url, base) {
      try { return new URL(url, base) } catch { return null }
    }
    static canParse(url, base) { return URL.parse(url, base) !== null }
    constructor(url, base) {
      this.#fields = base === undefined ? ask('parseUrl', String(url)) : ask('parseUrl', String(url), String(base))
    }
    #current() {
      if (this.#paramsChanged) this.#fields = ask('changeUrl', this.#fields.href, 'search', String(this.#params))
      this.#paramsChanged = false
      return this.#fields
    }
    #follow(params) { return follow(params, this.#fields.search, () => { this.#paramsChanged = true }) }
    get origin() { return this.#fields.origin }
    get searchParams() { return this.#params ??= this.#follow(new URLSearchParams()) }
    toString() { return this.href }
    toJSON() { return this.href }
  }
  return { URL, URLSearchParams }
}`

export const GLOBAL_PARTS = new Map([
  ['intl', INTL_PART],
  ['url', URL_PART],
])

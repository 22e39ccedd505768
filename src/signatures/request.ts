import { hasTooManyJsonValues } from './json-size.js'

export interface InboundRequest {
  method: string
  /** The public, absolute URL. It may be a lazy getter, so only providers that need it read it. */
  url: string
  /** Lower-case names, as Node gives them. */
  headers: Readonly<Record<string, string | string[] | undefined>>
  body: Buffer
}

/** Node's limit for all headers together. It bounds the work of every header parser here. */
const maxHeaderLength = 16_384

/** Repeats are joined as Node joins them. An empty or oversized value counts as absent. */
export function headerOf(headers: InboundRequest['headers'], name: string): string | undefined {
  const raw = headers[name]
  const value = Array.isArray(raw) ? raw.join(', ') : raw
  if (typeof value !== 'string' || value.length > maxHeaderLength) return undefined
  return value.trim() || undefined
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Follows a path through JSON of unknown shape. */
export function pick(json: unknown, ...path: string[]): unknown {
  let value = json
  for (const name of path) {
    if (typeof value !== 'object' || value === null) return undefined
    value = (value as Record<string, unknown>)[name]
  }
  return value
}

/** Digits only: `Number` also takes `1e9` and `0x10`, and its NaN would pass any comparison. */
export function isTimestamp(text: string | undefined): text is string {
  return text !== undefined && /^\d{1,15}$/.test(text)
}

/** A request as providers read it. The body is parsed on demand, and once. */
export class Incoming {
  readonly #request: InboundRequest
  #json: { value: unknown } | undefined
  #form: URLSearchParams | undefined

  constructor(request: InboundRequest) {
    this.#request = request
  }

  get method(): string {
    return this.#request.method
  }

  get url(): string {
    return this.#request.url
  }

  get body(): Buffer {
    return this.#request.body
  }

  get isForm(): boolean {
    return /^application\/x-www-form-urlencoded\b/i.test(this.header('content-type') ?? '')
  }

  header(name: string): string | undefined {
    return headerOf(this.#request.headers, name)
  }

  json(...path: string[]): unknown {
    this.#json ??= { value: hasTooManyJsonValues(this.body) ? undefined : parseJson(this.body.toString()) }
    return pick(this.#json.value, ...path)
  }

  form(): URLSearchParams {
    this.#form ??= new URLSearchParams(this.body.toString())
    return this.#form
  }
}

import { isUtf8 } from 'node:buffer'
import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser'
import type { FilterInput } from '../../routing/filter.js'
import { decoderFor } from '../../signatures/request.js'
import { type EventContent, metadataOf } from '../../store/records.js'
import { dataOfEnvelope } from '../../values/envelope.js'

export const FORM = /^application\/x-www-form-urlencoded/i
const MULTIPART = /^multipart\/form-data/i
/** Parsing holds the main thread, and each field takes far more memory than its bytes do. */
const MAX_FORM_FIELDS = 10_000

type Body = Pick<EventContent, 'body' | 'contentType'>

const textOf = ({ body, contentType }: Body) => decoderFor(contentType).decode(body)

/** The fields of a URL-encoded or multipart form, without its files. */
export function formOf(event: Body): Record<string, string> {
  const { body, contentType } = event
  const boundary = contentType && MULTIPART.test(contentType) && getMultipartBoundary(contentType)
  if (!boundary) return Object.fromEntries(urlEncodedFields(textOf(event), contentType))
  // The source's size cap has already bounded the body.
  const parts = [...parseMultipart(body, { boundary, maxFileSize: body.length, maxTotalSize: body.length })]
  const fields = parts.filter((part) => part.isText && part.name !== undefined)
  return Object.fromEntries(
    fields.map(({ name, bytes, headers }) => [name, decoderFor(headers['content-type']).decode(bytes)]),
  )
}

function urlEncodedFields(text: string, contentType: string | null): [string, string][] {
  const fields: string[] = []
  for (const [field] of text.matchAll(/[^&]+/g)) {
    if (fields.push(field) > MAX_FORM_FIELDS)
      throw new RangeError(`The form has more than ${MAX_FORM_FIELDS} fields`)
  }
  return fields.map((field) => {
    const [name = ''] = field.split('=', 1)
    return [unescapeField(name, contentType), unescapeField(field.slice(name.length + 1), contentType)]
  })
}

/** Escapes are read as UTF-8, which many senders use whatever charset they name, or failing that in the charset. */
function unescapeField(escaped: string, contentType: string | null): string {
  const text = new URLSearchParams(`=${escaped}`).get('') ?? ''
  if (!text.includes('\ufffd') || /[^ -~]/.test(escaped)) return text
  const bytes = unescapeBytes(escaped)
  return isUtf8(bytes) ? text : decoderFor(contentType).decode(bytes)
}

function unescapeBytes(escaped: string): Buffer {
  const bytes = Buffer.from(escaped, 'latin1')
  let length = 0
  for (let at = 0; at < escaped.length; at++) {
    const hex = escaped[at] === '%' ? escaped.slice(at + 1, at + 3) : ''
    if (hex && /^[\da-f]{2}$/i.test(hex)) {
      bytes[length++] = Number.parseInt(hex, 16)
      at += 2
    } else bytes[length++] = escaped[at] === '+' ? 0x20 : escaped.charCodeAt(at)
  }
  return bytes.subarray(0, length)
}

/** The body's JSON, or that in a form's `payload` field, where GitHub and Slack put it. Throws if there is none. */
export function jsonOf(event: Body): unknown {
  const text = textOf(event)
  // curl calls whatever it sends a form, so the label alone does not decide.
  const isForm = FORM.test(event.contentType ?? '') && !/^\s*[[{]/.test(text)
  // The other fields are not parsed, so there may be any number of them.
  const payload = isForm && /(?:^|&)payload=([^&]*)/.exec(text)?.[1]
  return JSON.parse(payload ? unescapeField(payload, event.contentType) : text)
}

/** `content-type` and the provider's descriptive headers. */
export function headersOf({ headers, contentType }: EventContent): Record<string, string> {
  const all = JSON.parse(headers ?? '{}')
  if (contentType !== null) all['content-type'] = contentType
  return all
}

/** What an endpoint gets: the envelope, or `data` alone if it has turned the envelope off. */
export const contentOf = ({ body, dataOffset }: EventContent, envelope: boolean) =>
  envelope || dataOffset === null ? body : dataOfEnvelope(body, dataOffset)

const UNREAD = Symbol()

/** An event as a filter sees it. The body is parsed only if the filter looks at `data`. */
export class FilterView implements FilterInput {
  readonly type: string
  readonly subject: string | null
  readonly account: string | null
  #data: unknown = UNREAD

  constructor(private readonly event: EventContent) {
    this.type = event.type
    this.subject = event.subject
    this.account = event.account
  }

  get channels(): string[] {
    return metadataOf(this.event).channels ?? []
  }

  get headers(): Record<string, string> {
    return headersOf(this.event)
  }

  get data(): unknown {
    if (this.#data !== UNREAD) return this.#data
    try {
      this.#data = jsonOf({ body: contentOf(this.event, false), contentType: this.event.contentType })
    } catch {
      this.#data = undefined
    }
    return this.#data
  }
}

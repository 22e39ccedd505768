import { type Incoming, parseJson, pick } from '../request.js'
import { label } from '../verdict.js'

// Mailgun's signature is in the body. These readers find it by bounded searches and parse nothing else, so
// that a huge or deeply nested forgery costs one scan.

type FieldReader = (name: string) => string | undefined

const maxParts = 1000
const maxSignatureObjects = 8
const maxFieldBytes = 512

export function signatureFields(request: Incoming): FieldReader {
  const boundary = /^multipart\/form-data\s*;.*?\bboundary="?([^";]{1,70})/i.exec(
    request.header('content-type') ?? '',
  )?.[1]
  const text = request.body.toString('latin1')
  if (boundary) return multipartFields(text, boundary.trim())
  return request.isForm ? formFields(text) : jsonFields(text)
}

function jsonFields(text: string): FieldReader {
  let tried = 0
  // The event's user variables may hold an object of the same name.
  for (const [, object = ''] of text.matchAll(/"signature"\s{0,64}:\s{0,64}(\{[^{}]{1,1024}\})/g)) {
    const json = parseJson(object)
    if (pick(json, 'token') && pick(json, 'timestamp')) return (name) => label(pick(json, name))
    if (++tried === maxSignatureObjects) break
  }
  return () => undefined
}

function formFields(text: string): FieldReader {
  const form = `&${text}`
  return (name) => {
    const start = form.indexOf(`&${name}=`)
    if (start === -1) return undefined
    return label(new URLSearchParams(form.slice(start, start + maxFieldBytes)).get(name))
  }
}

function multipartFields(text: string, boundary: string): FieldReader {
  const fields = new Map<string, string>()
  for (const part of `\r\n${text}`.split(`\r\n--${boundary}`, maxParts)) {
    if (part.length > maxFieldBytes) continue
    const [head = '', value] = part.split('\r\n\r\n', 2)
    const name = /;\s*name="?([\w-]+)/i.exec(head)?.[1]
    if (name && value) fields.set(name, value)
  }
  return (name) => fields.get(name)
}

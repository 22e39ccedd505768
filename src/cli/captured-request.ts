import { invalidInput } from '../errors.js'
import { isLoopback, parseHeaders } from './inputs.js'

export interface CapturedRequest {
  method?: string
  url?: string | undefined
  headers: Record<string, string>
  body: Buffer
}

const REQUEST_LINE = /^([A-Z]+) (\S+) HTTP\/[\d.]+[ \t]*\r?\n/

/** Reads a raw HTTP request, with either line ending. Undefined for what has no request line. */
export function parseCapturedRequest(bytes: Buffer): CapturedRequest | undefined {
  // Latin-1 maps bytes to characters one for one, so the body keeps its own. An editor's byte-order mark comes
  // before the request line, so it is no part of what was signed.
  const text = bytes.toString('latin1').replace(/^(\xef\xbb\xbf)?\s*/, '')
  const [, method, target = ''] = REQUEST_LINE.exec(text) ?? []
  if (!method) return undefined
  const blank = /\r?\n\r?\n/.exec(text)
  const lines = text.slice(0, blank?.index).trim().split(/\r?\n/)
  const headers = parseHeaders(lines.slice(1), 'request')
  const rest = blank ? text.slice(blank.index + blank[0].length) : ''
  return { method, url: urlOf(target, headers), headers, body: Buffer.from(bodyOf(rest, headers), 'latin1') }
}

function urlOf(target: string, headers: Record<string, string>): string | undefined {
  if (!target.startsWith('/')) return target
  const { host } = headers
  if (!host || !URL.canParse(`http://${host}`)) return undefined
  const likely = isLoopback(new URL(`http://${host}`)) ? 'http' : 'https'
  return `${headers['x-forwarded-proto']?.split(',')[0] ?? likely}://${host}${target}`
}

function bodyOf(rest: string, headers: Record<string, string>): string {
  // Most capturing tools join the chunks and leave the header.
  if (/chunked/i.test(headers['transfer-encoding'] ?? '') && /^[0-9a-f]+[;\r\n]/i.test(rest))
    return joinChunks(rest)
  // An editor's last newline is outside the request. Any other excess is a change, for the diagnosis to name.
  const length = Number(headers['content-length'] ?? rest.length)
  return /^[\r\n]+$/.test(rest.slice(length)) ? rest.slice(0, length) : rest
}

function joinChunks(text: string): string {
  const sizeLine = /(?:\r?\n)?([0-9a-f]+)(?:;[^\r\n]*)?(?:\r?\n|$)/iy
  let body = ''
  for (let found = sizeLine.exec(text); found; found = sizeLine.exec(text)) {
    const size = Number.parseInt(found[1] ?? '', 16)
    if (size === 0) return body
    if (sizeLine.lastIndex + size > text.length) break
    body += text.slice(sizeLine.lastIndex, sizeLine.lastIndex + size)
    sizeLine.lastIndex += size
  }
  throw invalidInput('request', 'has a chunked body that is cut short or was edited')
}

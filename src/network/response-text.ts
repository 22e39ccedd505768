import { isUtf8 } from 'node:buffer'
import { brotliDecompressSync, constants, unzipSync } from 'node:zlib'

interface ResponseBody {
  body: Buffer
  contentType?: string | undefined
  contentEncoding?: string | undefined
}

const MAX_TEXT_BYTES = 4096
/** A few compressed bytes can stand for gigabytes. */
const maxOutputLength = 256 * 1024
const CHARSET = /;\s*charset="?([\w.:-]+)/i
// biome-ignore lint/suspicious/noControlCharactersInRegex: these bytes tell binary data from text
const BINARY = /[\0-\x08\x0e-\x1a]/g

/**
 * The start of a response's body as text for the attempt log. A body that cannot be read as text gives a
 * note in square brackets that says what it was. undici's and Node's readers want a whole body, and this one is cut
 * short: it must still show why a receiver refused, whatever its compression and charset.
 */
export function responseText({ body, contentType, contentEncoding }: ResponseBody): string {
  if (body.length === 0) return ''
  const encoding = contentEncoding?.trim().toLowerCase() ?? 'identity'
  const bytes = decompress(body, encoding)?.subarray(0, MAX_TEXT_BYTES)
  if (!bytes) return `[a body compressed with ${encoding.slice(0, 40)} that could not be unpacked]`

  const charset = contentType && CHARSET.exec(contentType)?.[1]?.toLowerCase()
  if ((!charset || charset === 'utf-8') && isUtf8(bytes)) return bytes.toString()
  const text = decode(bytes, charset || 'utf-8')
  if (text !== undefined) return text
  const latin1 = bytes.toString('latin1')
  const controlBytes = latin1.match(BINARY)?.length ?? 0
  // Old servers send Latin-1 without saying so, since it was once HTTP's default.
  if (controlBytes === 0) return latin1
  // One stray byte is no reason to hide the text around it.
  if (controlBytes === 1) return bytes.toString()
  return `[binary data of type ${contentType?.slice(0, 100) ?? 'unknown'}]`
}

/** Only the start of a body is kept, so the flush options accept data that stops short. */
function decompress(body: Buffer, encoding: string): Buffer | undefined {
  try {
    switch (encoding) {
      case 'gzip':
      case 'x-gzip':
      case 'deflate':
        return unzipSync(body, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH })
      case 'br':
        return brotliDecompressSync(body, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH })
      case 'zstd':
        return undefined
      default: // Some servers put a charset or "none" in this header.
        return body
    }
  } catch {
    return undefined
  }
}

/** Returns nothing for an unknown charset or invalid bytes. `stream` leaves out a character cut in half. */
function decode(bytes: Buffer, charset: string): string | undefined {
  try {
    return new TextDecoder(charset, { fatal: true }).decode(bytes, { stream: true })
  } catch {
    return undefined
  }
}

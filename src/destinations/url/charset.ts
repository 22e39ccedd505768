// A script sees text and returns UTF-8. These keep a transformed body and its label in step.
import { isAscii } from 'node:buffer'
import { FORM } from '../../queue/attempts/event-content.js'
import { decoderFor } from '../../signatures/request.js'
import { asBuffer } from '../../values/text.js'
import type { RequestAttempt } from './request.js'

const CHARSET = /(;\s*charset\s*=\s*)"?([\w.:-]+)"?/i
const XML_ENCODING = /^(<\?xml\s[^>]{0,60}?encoding\s*=\s*["'])([\w.:-]+)/

/** The content type, with the charset that XML names in its first line if the type itself names none. */
export function typeForReading(contentType: string, body: Uint8Array): string {
  if (!/xml/i.test(contentType) || CHARSET.test(contentType)) return contentType
  const [, , encoding] = XML_ENCODING.exec(asBuffer(body).toString('latin1', 0, 120)) ?? []
  // A line that can be read byte by byte is not in UTF-16, whatever it says.
  return encoding && !/^utf/i.test(encoding) ? `${contentType}; charset=${encoding}` : contentType
}

/** The standard name of a content type's charset, unless it is read as UTF-8. */
function otherCharset(contentType: string): string | undefined {
  const label = CHARSET.exec(contentType)?.[2]
  if (label === undefined || /^utf-?8$/i.test(label)) return undefined
  try {
    return new TextDecoder(label).encoding
  } catch {
    return undefined
  }
}

/** `changed` is undefined if the script left the payload alone. `attempt` has the script's headers already. */
export function setTransformedBody(
  attempt: RequestAttempt,
  changed: Uint8Array | undefined,
  originalType: string,
): void {
  const type = attempt.headers['content-type'] ?? ''
  if (changed === undefined && type === originalType) return
  const readAs = typeForReading(originalType, attempt.body)
  const [before, after] = [otherCharset(readAs), otherCharset(type)]
  if (changed === undefined && (before === undefined || before === after)) return
  // If the script has only changed the label, the new one does not say how to read the old bytes.
  attempt.body = changed ?? Buffer.from(decoderFor(readAs).decode(attempt.body))
  if (before === undefined && after === undefined) return
  // A form's charset is that of its percent escapes, which the script saw as they were.
  if (FORM.test(type) && isAscii(attempt.body)) return
  attempt.body = Buffer.from(asBuffer(attempt.body).toString().replace(XML_ENCODING, '$1UTF-8'))
  if (CHARSET.test(type)) attempt.headers['content-type'] = type.replace(CHARSET, '$1utf-8')
  else if (!/json/i.test(type)) attempt.headers['content-type'] = `${type}; charset=utf-8`
}

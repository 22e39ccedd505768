/** Parsed, each value takes tens of bytes of heap, however few it took to write. No body of 1 MiB has more. */
export const maxJsonValues = 2 ** 20

const [quote, backslash, comma, openBracket, openBrace] = new TextEncoder().encode('"\\,[{')

/** Counts what begins a value, outside strings, and builds nothing. `hookwell/signatures` loads no library. */
export function hasTooManyJsonValues(bytes: Uint8Array): boolean {
  if (bytes.length <= maxJsonValues) return false
  let values = 0
  let inString = false
  for (let at = 0; at < bytes.length && values <= maxJsonValues; at++) {
    const byte = bytes[at]
    if (byte === quote) inString = !inString
    else if (byte === backslash) at++
    else if (!inString && (byte === comma || byte === openBracket || byte === openBrace)) values++
  }
  return values > maxJsonValues
}

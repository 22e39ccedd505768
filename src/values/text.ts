/** PostgreSQL refuses NUL and lone surrogates, and a stranger's text must never make a write fail. */
export function storableText(text: string, maxLength: number): string {
  return text.slice(0, maxLength).toWellFormed().replaceAll('\0', '\ufffd')
}

export const isPlainText = (text: string) => text.isWellFormed() && !/\p{Cc}/u.test(text)

/** Bytes from another thread arrive as a plain Uint8Array. This copies nothing. */
export const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)

import type { Socket } from 'node:net'

/** The most that a response's status line and headers may take. Interim responses get as much again. */
export const MAX_HEAD_BYTES = 64 * 1024

const STATUS_LINE = /^HTTP\/1\.[01] ([1-9]\d\d)\s/
const STATUS_LINE_BYTES = 'HTTP/1.1 200 '.length
const TEXT = String.raw`[\t\x20-\x7e\x80-\xff]*`
const HEADER = `[\\w!#$%&'*+.^\`|~-]+:${TEXT}`
const VALID_HEADER = new RegExp(`^${HEADER}$`)
const VALID_HEAD = new RegExp(`^${TEXT}\r\n(?:${HEADER}\r\n)*\r\n`)
const BLANK_LINE = /\r?\n\r?\n/

/**
 * Reads the start of each response before undici does, because undici is stricter than a webhook sender
 * can be, and an event that was taken would be sent again:
 *
 * - It fails a request on a `100 Continue` that was not asked for, so interim responses are taken out.
 * - It reports a status only once all headers have parsed, while here the status decides the attempt.
 * - One invalid header would lose the other headers and the body, so invalid headers are taken out.
 *
 * Make it before undici gets the socket, so that its listener runs first.
 */
export class StatusReader {
  /** Whether any byte has come since `expect`. */
  heard = false
  readonly #socket: Socket
  #onStatus: ((statusCode: number) => void) | undefined
  #held: Buffer | undefined
  #interimBytes = 0

  constructor(socket: Socket) {
    this.#socket = socket
    socket.on('readable', () => this.#read())
  }

  /** Call this as a request is written. Bytes that come before it are left for undici to refuse. */
  expect(onStatus: (statusCode: number) => void): void {
    this.heard = false
    this.#interimBytes = 0
    this.#onStatus = onStatus
  }

  #read(): void {
    while (this.#onStatus) {
      const chunk: Buffer | null = this.#socket.read()
      if (!chunk) return
      this.heard = true
      this.#held = this.#scan(this.#held ? Buffer.concat([this.#held, chunk]) : chunk)
    }
  }

  /** Returns the bytes that cannot be judged until more come. */
  #scan(received: Buffer): Buffer | undefined {
    let bytes = received
    while (bytes.length >= STATUS_LINE_BYTES) {
      const blankLine = bytes.indexOf('\r\n\r\n')
      const length = blankLine < 0 ? bytes.length : blankLine + 4
      const head = bytes.toString('latin1', 0, length)
      const statusCode = Number(STATUS_LINE.exec(head)?.[1])
      if (!statusCode) return this.#passOn(bytes)
      if (statusCode >= 200) {
        this.#onStatus?.(statusCode)
        return this.#scanFinal(bytes, head)
      }
      if (this.#interimBytes + length > MAX_HEAD_BYTES) {
        this.#onStatus = undefined
        this.#socket.destroy(new Error('the server sent too much before its final status'))
        return undefined
      }
      if (blankLine < 0) break
      this.#interimBytes += length
      bytes = bytes.subarray(length)
    }
    return bytes
  }

  #scanFinal(bytes: Buffer, head: string): Buffer | undefined {
    if (VALID_HEAD.test(head)) return this.#passOn(bytes)
    const end = BLANK_LINE.exec(head)
    if (!end) return bytes.length > MAX_HEAD_BYTES ? this.#passOn(bytes) : bytes

    const [, ...lines] = head.slice(0, end.index).split(/\r?\n/)
    const status = head.slice(0, STATUS_LINE_BYTES - 1)
    // A dropped header may have said where the body ends, so the connection must not be used again.
    const repaired = [`${status} `, ...lines.filter((line) => VALID_HEADER.test(line)), 'Connection: close']
    const body = bytes.subarray(end.index + end[0].length)
    return this.#passOn(Buffer.concat([Buffer.from(`${repaired.join('\r\n')}\r\n\r\n`, 'latin1'), body]))
  }

  #passOn(bytes: Buffer): undefined {
    this.#onStatus = undefined
    this.#socket.unshift(bytes)
  }
}

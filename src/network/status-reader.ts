import type { Socket } from 'node:net'

const STATUS_LINE = /^HTTP\/1\.[01] ([1-9]\d\d)\s/
const STATUS_LINE_BYTES = 'HTTP/1.1 200 '.length
const MAX_INTERIM_BYTES = 64 * 1024

/**
 * Looks at the start of each response before undici does, for two reasons. undici fails a request on
 * an unasked `100 Continue`, so interim responses are taken out. And it reports a status only once the
 * headers have all parsed, while for us the status decides whatever follows it.
 *
 * It must be made before undici gets the socket, so that its listener runs first.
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
      const statusCode = Number(STATUS_LINE.exec(bytes.toString('latin1', 0, STATUS_LINE_BYTES))?.[1])
      if (!(statusCode < 200)) {
        if (statusCode) this.#onStatus?.(statusCode)
        this.#onStatus = undefined
        this.#socket.unshift(bytes)
        return undefined
      }
      const blankLine = bytes.indexOf('\r\n\r\n')
      const length = blankLine < 0 ? bytes.length : blankLine + 4
      if (this.#interimBytes + length > MAX_INTERIM_BYTES) {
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
}

import { asBuffer } from '../values/text.js'

const DEFAULT_BYTES = 96 * 1024 * 1024
/** A body over this size has a deadline. Smaller ones are spared the timer, as nearly all come in one piece. */
const SMALL_BODY_BYTES = 64 * 1024
const LARGE_BODY_DEADLINE_MS = 30_000
/** A body whose buffer has not had to grow for this long counts as stalled. */
const STALLED_MS = 1000
const NOTHING = Buffer.alloc(0)

export type BodyFault = 'too_large' | 'busy' | 'too_slow' | 'aborted' | 'consumed'

type Share = { bytes: number; grewAt: number; fail(fault: BodyFault): void }

/** Bounds the memory that bodies take before anyone knows who sent them. */
export class BodyBudget {
  readonly #bytes: number
  /** In the order in which they last grew. */
  readonly #shares = new Set<Share>()
  #taken = 0

  constructor(bytes = DEFAULT_BYTES) {
    this.#bytes = bytes
  }

  /** Collects one body. `onFault` is called at most once, and then nothing more is kept. */
  collect(maxBytes: number, onFault: (fault: BodyFault) => void) {
    // One buffer and not a list, because a chunk of one byte would cost a hundred to keep.
    let buffer: Buffer | undefined = NOTHING
    let length = 0
    let deadline: NodeJS.Timeout | undefined

    const release = () => {
      if (this.#shares.delete(share)) this.#taken -= share.bytes
      buffer = undefined
      clearTimeout(deadline)
    }
    const fail = (fault: BodyFault) => {
      if (!buffer) return
      release()
      onFault(fault)
    }
    const share: Share = { bytes: 0, grewAt: 0, fail }

    /** Makes room for the chunk. Returns true if the chunk itself has become the buffer. */
    const grow = (needed: number, chunk: Uint8Array): boolean => {
      const size = Math.min(Math.max(needed, 2 * length), maxBytes)
      if (needed > SMALL_BODY_BYTES) deadline ??= setTimeout(fail, LARGE_BODY_DEADLINE_MS, 'too_slow')
      this.#reserve(share, size)
      if (!buffer) return false
      // Most bodies come in one chunk, which is kept as it is unless that would keep a larger buffer alive.
      if (chunk.buffer.byteLength === needed && length === 0) {
        buffer = asBuffer(chunk)
        return true
      }
      const larger = Buffer.allocUnsafe(size)
      buffer.copy(larger, 0, 0, length)
      buffer = larger
      return false
    }

    return {
      fail,
      add: (chunk: Uint8Array | string): void => {
        if (!buffer) return
        // The host has set an encoding on the stream, and text cannot be turned back into the bytes that were sent.
        if (typeof chunk === 'string') {
          fail('consumed')
          return
        }
        const needed = length + chunk.length
        if (needed > maxBytes) fail('too_large')
        else if (needed <= buffer.length || !grow(needed, chunk)) buffer?.set(chunk, length)
        length = needed
      },
      /** Undefined after a fault. */
      end: (): Buffer | undefined => {
        const body = buffer && (buffer.length === length ? buffer : Buffer.from(buffer.subarray(0, length)))
        release()
        return body
      },
    }
  }

  #reserve(share: Share, bytes: number): void {
    this.#taken += bytes - share.bytes
    share.bytes = bytes
    share.grewAt = performance.now()
    this.#shares.delete(share)
    this.#shares.add(share)
    // One body alone may exceed the budget, or a small budget would refuse it on every retry.
    while (this.#taken > this.#bytes && this.#shares.size > 1) this.#nextToDrop(share.grewAt).fail('busy')
  }

  /** Stalled bodies go first and then the largest, so that neither kind can shut out real webhooks. */
  #nextToDrop(now: number): Share {
    let chosen = this.#shares.values().next().value as Share
    if (now - chosen.grewAt >= STALLED_MS) return chosen
    for (const share of this.#shares) if (share.bytes > chosen.bytes) chosen = share
    return chosen
  }
}

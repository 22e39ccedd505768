/** Bodies up to this size are always read, so that a flood of large ones cannot shut out real webhooks. */
const SMALL_BODY_BYTES = 64 * 1024
const SHARED_BYTES = 96 * 1024 * 1024
const LARGE_BODY_DEADLINE_MS = 30_000
const NOTHING = Buffer.alloc(0)

export type BodyFault = 'too_large' | 'busy' | 'too_slow' | 'aborted' | 'consumed'

type Share = { bytes: number; fail(fault: BodyFault): void }

/** Bounds the memory that bodies take before anyone knows who sent them. */
export class BodyBudget {
  readonly #shares = new Set<Share>()
  #taken = 0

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
    const share: Share = { bytes: 0, fail }

    const grow = (needed: number) => {
      const size = Math.min(
        Math.max(needed, 2 * length),
        needed > SMALL_BODY_BYTES ? maxBytes : SMALL_BODY_BYTES,
      )
      if (size > SMALL_BODY_BYTES) {
        deadline ??= setTimeout(fail, LARGE_BODY_DEADLINE_MS, 'too_slow')
        this.#reserve(share, size)
      }
      if (!buffer) return
      const larger = Buffer.allocUnsafe(size)
      buffer.copy(larger, 0, 0, length)
      buffer = larger
    }

    return {
      fail,
      add: (chunk: Uint8Array): void => {
        if (!buffer) return
        const needed = length + chunk.length
        if (needed > maxBytes) fail('too_large')
        else if (needed > buffer.length) grow(needed)
        buffer?.set(chunk, length)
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

  /** The largest body gives way, or a few huge ones that stall would shut out all the others. */
  #reserve(share: Share, bytes: number): void {
    this.#taken += bytes - share.bytes
    share.bytes = bytes
    this.#shares.add(share)
    while (this.#taken > SHARED_BYTES) {
      const largest = [...this.#shares].reduce((a, b) => (b.bytes > a.bytes ? b : a))
      largest.fail('busy')
    }
  }
}

/** Bodies up to this size are always read, so that a flood of large ones cannot shut out real webhooks. */
const SMALL_BODY_BYTES = 64 * 1024
const SHARED_BYTES = 96 * 1024 * 1024
const LARGE_BODY_DEADLINE_MS = 30_000

export type BodyFault = 'too_large' | 'busy' | 'too_slow' | 'aborted' | 'consumed'

/** Bounds the memory that bodies take before anyone knows who sent them. */
export class BodyBudget {
  #taken = 0

  /** Collects one body. `onFault` is called at most once, and then nothing more is kept. */
  collect(maxBytes: number, onFault: (fault: BodyFault) => void) {
    let chunks: Uint8Array[] | undefined = []
    let length = 0
    let counted = 0
    let deadline: NodeJS.Timeout | undefined

    const release = () => {
      this.#taken -= counted
      counted = 0
      chunks = undefined
      clearTimeout(deadline)
    }
    const fail = (fault: BodyFault) => {
      if (!chunks) return
      release()
      onFault(fault)
    }

    return {
      fail,
      add: (chunk: Uint8Array): void => {
        if (!chunks) return
        length += chunk.length
        chunks.push(chunk)
        if (length > maxBytes) fail('too_large')
        if (!chunks || length <= SMALL_BODY_BYTES) return
        deadline ??= setTimeout(fail, LARGE_BODY_DEADLINE_MS, 'too_slow')
        this.#taken += length - counted
        counted = length
        if (this.#taken > SHARED_BYTES) fail('busy')
      },
      /** Undefined after a fault. */
      end: (): Buffer | undefined => {
        const body = chunks && Buffer.concat(chunks, length)
        release()
        return body
      },
    }
  }
}

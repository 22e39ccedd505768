const SMALLEST_SLICE = 16

/**
 * Starts a burst of attempts a slice at a time, with a turn of the event loop between. Answers are read
 * meanwhile, so fast endpoints need few connections, and the host's own work is not held up.
 */
export class StartThrottle {
  readonly #waiting: (() => void)[] = []
  #left = SMALLEST_SLICE
  #turning = false

  /** A long turn earns a larger slice, or a busy host would leave deliveries almost none of its time. */
  constructor(private readonly startsPerMs: number) {}

  /** Undefined if the attempt may start now. */
  wait(): Promise<void> | undefined {
    if (!this.#turning) this.#afterThisTurn()
    if (this.#left === 0) return new Promise((resolve) => this.#waiting.push(resolve))
    this.#left--
    return undefined
  }

  #afterThisTurn(): void {
    const began = performance.now()
    this.#turning = true
    setImmediate(() => {
      this.#turning = false
      const size = Math.max(SMALLEST_SLICE, Math.floor((performance.now() - began) * this.startsPerMs))
      const slice = this.#waiting.splice(0, size)
      this.#left = size - slice.length
      for (const start of slice) start()
      if (slice.length > 0) this.#afterThisTurn()
    })
  }
}

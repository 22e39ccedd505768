/**
 * Runs a few jobs at a time, in the order that they came, and turns away those that would wait too long.
 * p-limit and p-queue let any number wait, so a flood would take the memory and get no 429 or 503.
 */
export class Limiter {
  #running = 0
  readonly #waiting: (() => void)[] = []

  constructor(
    private readonly concurrency: number,
    private readonly maxWaiting: number,
    private readonly overflow: () => Error,
  ) {}

  get isIdle(): boolean {
    return this.#running === 0
  }

  async run<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.#running < this.concurrency) this.#running++
    else if (this.#waiting.length >= this.maxWaiting) throw this.overflow()
    else await new Promise<void>((admit) => this.#waiting.push(admit))
    try {
      return await job()
    } finally {
      // The place passes straight to the next job, so that a newcomer cannot take it first.
      const next = this.#waiting.shift()
      if (next) next()
      else this.#running--
    }
  }
}

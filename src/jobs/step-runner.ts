import type { ErrorReporter } from '../telemetry/errors.js'

/**
 * Works through long jobs one short step at a time, taking them in turn, so that a huge one neither holds
 * up the others nor takes more than one connection. A step resolves to whether there is more to do.
 */
export class StepRunner {
  readonly #jobs = new Map<string, () => Promise<boolean>>()
  #running: Promise<void> | undefined
  #stopped = false

  constructor(
    private readonly errors: ErrorReporter,
    /** For the log, as in "could not <activity>". */
    private readonly activity: string,
  ) {}

  /** Resolves once no job is left. */
  get idle(): Promise<void> | undefined {
    return this.#running
  }

  /** A job that is already there keeps its place. One that fails is dropped, since the next poll finds it again. */
  add(name: string, step: () => Promise<boolean>): void {
    if (this.#stopped) return
    this.#jobs.set(name, step)
    this.#running ??= this.#run()
  }

  stop(): void {
    this.#stopped = true
    this.#jobs.clear()
  }

  async #run(): Promise<void> {
    // A Map's iterator also reaches what is added to it on the way.
    for (const [name, step] of this.#jobs) {
      this.#jobs.delete(name)
      const more = await step().catch((error) => void this.errors.report(error, this.activity))
      if (more && !this.#stopped) this.#jobs.set(name, step)
    }
    this.#running = undefined
  }
}

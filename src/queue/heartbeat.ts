import { DEFAULT_LIFETIMES } from '../config/settings.js'
import type { Context } from '../context.js'
import type { DeclaredHandler } from '../destinations/destination.js'
import { handlerTopic } from '../destinations/handler/sql.js'
import { LIFETIMES } from '../retention/lifetimes.js'
import { type LifetimeStatus, RUNNING_TOPIC } from '../retention/sql/lifetimes.js'
import { formatDuration, isoTime, SECOND } from '../values/duration.js'
import { newToken } from '../values/ids.js'

export const RENEW_EVERY_MS = 10 * SECOND
/** A process that has not renewed its declarations for this long counts as stopped. */
const ALIVE_MS = 3 * RENEW_EVERY_MS

/** Keeps what this process's code and settings declare in the database, for as long as it runs. */
export class Declarations {
  readonly #process = newToken()
  readonly #topics = new Set<string>()
  readonly #warned = new Set<string>()

  constructor(private readonly context: Context) {}

  async renew(handlers: ReadonlyMap<number, DeclaredHandler>): Promise<void> {
    const { store, settings, signals } = this.context
    const lifetimes = LIFETIMES.flatMap((name) => {
      const value = settings[name]
      return value === undefined ? [] : { name, value, byDefault: DEFAULT_LIFETIMES[name] }
    })
    for (const topic of [RUNNING_TOPIC, ...lifetimes.map(({ name }) => name)]) this.#topics.add(topic)
    const statuses = await store.declareLifetimes(this.#process, lifetimes, ALIVE_MS)
    for (const [index, { name, value }] of lifetimes.entries())
      this.#warnIfNotInForce(name, value, statuses[index] as LifetimeStatus)
    for (const [endpoint, { subscription }] of handlers) {
      const atStart = !this.#topics.has(handlerTopic(endpoint))
      const content = JSON.stringify(subscription)
      if (await store.declareHandler(this.#process, { endpoint, content, atStart }, ALIVE_MS))
        signals.emit('changed', endpoint)
      this.#topics.add(handlerTopic(endpoint))
    }
  }

  /** If this fails, the declarations run out by themselves. */
  async end(): Promise<void> {
    if (this.#topics.size > 0)
      await this.context.store.endDeclarations(this.#process, [...this.#topics]).catch(() => {})
  }

  #warnIfNotInForce(setting: string, own: number, { running, appliesFrom, inForce }: LifetimeStatus): void {
    const values = [...new Set(running)].sort((a, b) => b - a).map(formatDuration)
    const state = `${setting} ${values.join()}`
    if ((values.length === 1 && own === inForce) || this.#warned.has(state)) return
    this.#warned.add(state)
    this.context.logger.warn(
      { setting, values, inForce: formatDuration(inForce) },
      values.length > 1
        ? `processes disagree on ${setting}, so the longest is used`
        : `other processes were running, so this shorter ${setting} applies only from ${isoTime(appliesFrom)}`,
    )
  }
}

import type pg from 'pg'

// A connection can be reset or dropped on the way while it is idle, above all while a serverless function is
// frozen. Nothing says so until it is next used.

/** A connection that has been idle for longer is checked before it is used. A busy one never is. */
const TRUSTED_IDLE_MS = 1000
const PING_TIMEOUT_MS = 1000

/** The SQLSTATEs of a failed connection, and of a session that the server has ended. */
const SESSION_ENDED = /^(08|57P0[125])/

/** Whether a statement failed because its connection did. Only the server's own errors have a severity. */
export const isConnectionFault = (error: unknown) =>
  Object(error).severity === undefined || SESSION_ENDED.test(Object(error).code)

/** Rejects if the answer takes longer than this. */
export function answeredWithin<Answer>(ms: number, answer: Promise<Answer>): Promise<Answer> {
  return new Promise((resolve, reject) => {
    // After a busy spell timers run before sockets are read, so the answer gets one more turn.
    const timer = setTimeout(
      () => setImmediate(() => reject(new Error(`no answer within ${ms / 1000} s`))),
      ms,
    )
    answer.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** Knows which of the pools' connections can be trusted. It hears of the application's use of them too. */
export class Liveness {
  readonly #unused = new WeakSet<object>()
  /** When each came back to its pool, by the wall clock, since the monotonic one may stop in a freeze. */
  readonly #released = new WeakMap<object, { at: number; losses: number }>()
  #losses = 0

  readonly #onConnect = (client: object) => void this.#unused.add(client)
  readonly #onRelease = (_error: unknown, client: object) => {
    this.#unused.delete(client)
    this.#released.set(client, { at: Date.now(), losses: this.#losses })
  }

  watch(pool: pg.Pool): void {
    pool.on('connect', this.#onConnect).on('release', this.#onRelease)
  }

  unwatch(pool: pg.Pool): void {
    pool.off('connect', this.#onConnect).off('release', this.#onRelease)
  }

  isNew(client: pg.PoolClient): boolean {
    return this.#unused.has(client)
  }

  /** Whether a connection that has just been checked out is fit for use. */
  async check(client: pg.PoolClient): Promise<boolean> {
    if (this.isNew(client)) return true
    const { at, losses } = this.#released.get(client) ?? { at: 0, losses: 0 }
    // What cut one idle connection has most likely cut them all, and to wait for each would take too long.
    if (losses < this.#losses) return false
    if (Math.abs(Date.now() - at) <= TRUSTED_IDLE_MS) return true
    try {
      await answeredWithin(PING_TIMEOUT_MS, client.query('select'))
      return true
    } catch {
      this.noteLoss()
      return false
    }
  }

  noteLoss(): void {
    this.#losses++
  }
}

/** Closes the socket first, since pg's own goodbye would wait for an answer. */
export function discard(client: pg.PoolClient): void {
  ;(client as Partial<pg.Client>).connection?.stream.destroy()
  client.release(true)
}

import pg from 'pg'
import { databaseFault, storeClosed } from '../contract.js'

/** Without values, `text` may hold several statements, and the last one's rows come back. */
export type Query = <Row = Record<string, unknown>>(text: string, values?: unknown[]) => Promise<Row[]>

const CONNECT_TIMEOUT_MS = 5000
const INT8 = 20

// Set for each query, because the pool and pg's global parsers may be the user's own.
const types = {
  getTypeParser: (oid: number) => (oid === INT8 ? Number : pg.types.getTypeParser(oid)),
} as pg.CustomTypesConfig

// A broken connection also rejects its query. Without a listener it would end the process as well.
export const ignoreError = () => {}

/** Lends out pooled connections under a deadline. It keeps no session state, so PgBouncer may sit between. */
export class Connections {
  readonly #pool: pg.Pool
  readonly #ownsPool: boolean
  readonly #inUse = new Set<Promise<unknown>>()
  #closed = false

  constructor(db: string | pg.Pool) {
    this.#ownsPool = typeof db === 'string'
    this.#pool =
      typeof db === 'string'
        ? new pg.Pool({
            connectionString: db,
            fallback_application_name: 'hookwell',
            connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
            idleTimeoutMillis: 60_000,
            keepAlive: true,
            allowExitOnIdle: true,
          })
        : db
    this.#pool.on('error', ignoreError)
  }

  /** A connection outside the pool, which may be too small to spare one for good. */
  createClient(): pg.Client {
    return new pg.Client(this.#pool.options).on('error', ignoreError)
  }

  /** A connection whose work fails is discarded, which also rolls back its transaction. */
  async use<Result>(deadlineMs: number, work: (query: Query) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw storeClosed()
    const running = this.#lend(deadlineMs, work)
    this.#inUse.add(running)
    try {
      return await running
    } catch (error) {
      throw databaseFault(error)
    } finally {
      this.#inUse.delete(running)
    }
  }

  async #lend<Result>(deadlineMs: number, work: (query: Query) => Promise<Result>): Promise<Result> {
    let timer: NodeJS.Timeout | undefined
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${deadlineMs / 1000} s`)), deadlineMs)
    })
    const connecting = this.#pool.connect()
    const client = await Promise.race([connecting, deadline]).catch((error) => {
      clearTimeout(timer)
      connecting.then((late) => late.release(), ignoreError)
      throw error
    })

    const query: Query = async (text, values) => {
      const result: pg.QueryResult | pg.QueryResult[] = await client.query({ text, values, types })
      return (Array.isArray(result) ? result.at(-1) : result).rows
    }
    let failed = true
    client.on('error', ignoreError)
    try {
      const result = await Promise.race([work(query), deadline])
      failed = false
      client.off('error', ignoreError)
      return result
    } finally {
      clearTimeout(timer)
      client.release(failed)
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.allSettled(this.#inUse)
    if (this.#ownsPool) await this.#pool.end()
    else this.#pool.off('error', ignoreError)
  }
}

import pg from 'pg'
import { HookwellError, messageOf } from '../../errors.js'
import { requireChannelBinding } from './channel-binding.js'
import { badDatabaseSetting, type HostConfig, parseConnectionUrl, remedyFor } from './connection-url.js'
import { discard, Liveness } from './liveness.js'

/** The least time that a call may wait for a free connection, however short the URL's `connect_timeout` is. */
const POOL_WAIT_MS = 5000
const PRIMARY_CHECK_MS = 5000

// A broken connection also rejects its query. Without a listener it would end the process as well.
export const ignoreError = () => {}

export const unavailable = (reason: string, cause?: unknown) =>
  new HookwellError('unavailable', `The database is not available: ${reason}`, { cause })

/** A client that does all that the URL asks. */
class UrlClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    const { connectMs, requiresBinding } = config as HostConfig
    super({ ...config, connectionTimeoutMillis: connectMs })
    // pg leaves the socket open when it gives up on a login, which would keep the process alive.
    this.connection.on('error', () => this.connection.stream.destroy())
    if (requiresBinding) requireChannelBinding(this.connection)
  }
}

async function requirePrimary(client: pg.ClientBase): Promise<void> {
  const check = { text: 'show transaction_read_only', query_timeout: PRIMARY_CHECK_MS }
  const { rows } = await client.query(check)
  if (rows[0].transaction_read_only === 'on') throw new Error('the server is read-only')
}

/**
 * The client comes with `ignoreError` as a listener. It is added in the callback, since the read that ends
 * the login may also hold the server's goodbye, which pg emits before a promise could be answered.
 */
const checkOut = (pool: pg.Pool) =>
  new Promise<pg.PoolClient>((resolve, reject) => {
    pool.connect((error, client) => (client ? resolve(client.on('error', ignoreError)) : reject(error)))
  })

function createPools(url: string): pg.Pool[] {
  return parseConnectionUrl(url).map(
    (host) =>
      new pg.Pool({
        ...host,
        Client: UrlClient,
        fallback_application_name: 'hookwell',
        connectionTimeoutMillis: Math.max(host.connectMs, POOL_WAIT_MS),
        idleTimeoutMillis: 60_000,
        keepAlive: true,
        allowExitOnIdle: true,
        ...(host.requiresPrimary && { onConnect: requirePrimary }),
      }),
  )
}

/** Where connections come from: the user's own pool, or one pool for each host of a URL. */
export class Pools {
  readonly liveness = new Liveness()
  readonly #all: pg.Pool[]
  readonly #owned: boolean
  /** The pool that last gave a connection. */
  #working: pg.Pool | undefined

  constructor(db: string | pg.Pool) {
    this.#owned = typeof db === 'string'
    this.#all = typeof db === 'string' ? createPools(db) : [db]
    for (const pool of this.#all) this.liveness.watch(pool.on('error', ignoreError))
  }

  get #current(): pg.Pool {
    return this.#working ?? (this.#all[0] as pg.Pool)
  }

  get options(): pg.PoolConfig {
    return this.#current.options
  }

  /** A connection outside the pool, which may be too small to spare one for good. */
  createClient(): pg.Client {
    return new (this.#owned ? UrlClient : pg.Client)(this.options).on('error', ignoreError)
  }

  /** It ends, because each connection that fails leaves the pool, and a new one always passes. */
  async #checkOutLive(pool: pg.Pool): Promise<pg.PoolClient> {
    for (;;) {
      const client = await checkOut(pool)
      if (await this.liveness.check(client)) return client
      discard(client)
    }
  }

  /** Tries the host that last worked, and then the others in their order. */
  async connect(): Promise<pg.PoolClient> {
    const errors: unknown[] = []
    for (const pool of new Set([this.#current, ...this.#all])) {
      try {
        const client = await this.#checkOutLive(pool)
        this.#working = pool
        return client
      } catch (error) {
        errors.push(error)
      }
    }
    const reason = errors.map(messageOf).join('; ')
    const remedy = this.#owned ? errors.map(remedyFor).find(Boolean) : undefined
    if (!remedy) throw unavailable(reason, errors[0])
    // Once the URL has worked, the fault is the server's and may pass, so callers should try again.
    throw (this.#working ? unavailable : badDatabaseSetting)(`${reason.trim()}. ${remedy}`, errors[0])
  }

  async close(): Promise<void> {
    if (this.#owned) await Promise.all(this.#all.map((pool) => pool.end()))
    else this.liveness.unwatch(this.#current.off('error', ignoreError))
  }
}

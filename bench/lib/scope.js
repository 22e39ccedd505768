import { fork } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'
import { startPostgres } from '../../test/support/postgres-cluster.js'
import { spawnServer } from '../../test/support/serve-process.js'
import { KEY } from './payloads.js'

let cluster

export const stopPostgres = async () => (await cluster)?.destroy()

export async function querySql(db, text) {
  const client = new pg.Client(db)
  await client.connect()
  return client.query(text).finally(() => client.end())
}

/** Owns the processes and databases of one measurement, and ends them in reverse order. */
class Scope {
  cleanups = []

  defer(cleanup) {
    this.cleanups.unshift(cleanup)
  }

  /** PostgreSQL runs with its default settings, so every commit is synced. */
  async database(kind) {
    if (kind === 'sqlite') {
      const folder = mkdtempSync(join(tmpdir(), 'hookwell-bench-'))
      this.defer(() => rmSync(folder, { recursive: true }))
      return join(folder, 'bench.db')
    }
    cluster ??= startPostgres()
    const { url } = await cluster
    const name = `bench_${randomBytes(4).toString('hex')}`
    await querySql(url, `create database ${name}`)
    this.defer(() => querySql(url, `drop database ${name} with (force)`))
    return url.replace(/postgres$/, name)
  }

  /** The real `hookwell serve`, with default settings but for leave to reach loopback. */
  async hookwell(db, flags = {}) {
    const nodeArgs = process.env.BENCH_NODE_ARGS?.split(' ') ?? []
    const settings = {
      db,
      'api-key': KEY,
      'encryption-key': KEY,
      'allow-http': true,
      'allow-networks': '127.0.0.1',
    }
    const server = await spawnServer({ ...settings, 'shutdown-timeout': '200ms', ...flags }, { nodeArgs })
    this.defer(() => server.stop('SIGTERM'))
    return server
  }

  /** Runs a file of `programs/`, and resolves with its first message. */
  async program(name, config) {
    const child = fork(new URL(`../programs/${name}.js`, import.meta.url), [JSON.stringify(config)])
    const exited = once(child, 'exit')
    this.defer(() => child.kill('SIGKILL') && exited)
    const message = () =>
      Promise.race([
        once(child, 'message'),
        exited.then(() => Promise.reject(new Error(`${name} ended early`))),
      ])
    const [first] = await message()
    return { ...first, nextMessage: async () => (await message())[0] }
  }
}

export async function inScope(work) {
  const scope = new Scope()
  try {
    return await work(scope)
  } finally {
    for (const cleanup of scope.cleanups) await cleanup()
  }
}

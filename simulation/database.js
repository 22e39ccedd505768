import { randomBytes } from 'node:crypto'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import pg from 'pg'

// The simulation's own connection to the database. It plays the user's app, which publishes in its own
// transactions, and it empties the tables between scripts and searches them for erased text.

const KEPT = ['migrations', 'sources']

/** `url` is a PostgreSQL server on which a database may be created. Without one, the database is SQLite. */
export const createDatabase = (url) => (url ? PostgresDatabase.create(url) : new SqliteDatabase())

class SqliteDatabase {
  kind = 'sqlite'
  // In memory where the system allows. The chaos run is what tests syncing.
  #folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'hookwell-simulation-'))
  db = join(this.#folder, 'hookwell.db')
  #connection
  #tables

  /** Call it once Hookwell has made its tables. */
  async connect() {
    this.#connection = new Sqlite(this.db)
    this.#connection.pragma('synchronous = FULL')
    this.#tables = this.#connection
      .prepare("select substr(name, 10) from sqlite_schema where type = 'table' and name like 'hookwell%'")
      .pluck()
      .all()
  }

  async empty() {
    this.#connection.exec(emptying(this.#tables).replaceAll('hookwell.', 'hookwell_'))
  }

  async textByTable() {
    const rowsOf = (table) => this.#connection.prepare(`select * from hookwell_${table}`).all()
    return this.#tables.map((table) => [table, asText(rowsOf(table))])
  }

  async publishInTransaction(hooks, event) {
    const tx = this.#connection
    return tx.transaction(() => hooks.publishSync(event, { tx })).immediate()
  }

  async destroy() {
    this.#connection?.close()
    rmSync(this.#folder, { recursive: true, force: true })
  }
}

class PostgresDatabase {
  kind = 'postgres'
  #server
  #name = `hookwell_simulation_${randomBytes(6).toString('hex')}`
  #client
  #tables

  static async create(url) {
    const database = new PostgresDatabase()
    database.#server = new pg.Client(url)
    await database.#server.connect()
    await database.#server.query(`create database ${database.#name}`)
    database.db = Object.assign(new URL(url), { pathname: database.#name }).href
    return database
  }

  async connect() {
    this.#client = new pg.Client(this.db)
    await this.#client.connect()
    const { rows } = await this.#client.query("select tablename from pg_tables where schemaname = 'hookwell'")
    this.#tables = rows.map((row) => row.tablename)
    // The SQL function has no injected clock, so it is given the simulation's through a setting.
    await this.#client.query(`create or replace function hookwell.now_ms() returns bigint language sql as $$
      select coalesce(current_setting('simulation.now', true)::bigint, (extract(epoch from now()) * 1000)::bigint) $$`)
  }

  async empty() {
    await this.#client.query(emptying(this.#tables))
    // Hundreds of scripts a minute leave dead rows faster than autovacuum clears them.
    if (Math.random() < 0.1) await this.#client.query('vacuum')
  }

  async textByTable() {
    const results = await this.#client.query(
      this.#tables.map((table) => `select * from hookwell.${table}`).join(';'),
    )
    return this.#tables.map((table, index) => [table, asText(results[index].rows)])
  }

  async publishInTransaction(hooks, event) {
    await this.#client.query('begin')
    try {
      return await hooks.publish(event, { tx: this.#client })
    } finally {
      await this.#client.query('commit')
    }
  }

  /** Gives the event's id, which is the first one's if the key is a repeat. */
  async publishInSql({ tenant, type, data, key, ...options }, now) {
    await this.#client.query(`set simulation.now = ${now}`)
    const call = 'select hookwell.publish($1, $2, $3, $4, $5) as id'
    const values = [tenant, type, JSON.stringify(data), key, JSON.stringify(options)]
    return (await this.#client.query(call, values)).rows[0]
  }

  async destroy() {
    await this.#client?.end()
    await this.#server.query(`drop database ${this.#name} with (force)`)
    await this.#server.end()
  }
}

const emptying = (tables) =>
  [
    'begin',
    ...tables.flatMap((table) => (KEPT.includes(table) ? [] : `delete from hookwell.${table}`)),
    "delete from hookwell.sources where owner <> 'source:system'",
    'commit',
  ].join(';')

const asText = (rows) => rows.flatMap(Object.values).join('\n')

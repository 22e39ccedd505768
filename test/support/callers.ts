import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { expect, onTestFinished } from 'vitest'
import { sign } from '../../src/signatures/index.js'

export const ORDER_PAID = { tenant: 'acme', type: 'order.paid', data: { order: 8841 } }
export const SHOP = { provider: 'timestamped', secrets: ['shop-secret'] }

/** For conditions that another process brings about, where there is no signal to await. */
export const eventually = (read) => expect.poll(read, { timeout: 45_000, interval: 25 })

/** The application's own connection to PostgreSQL, ended with the test. */
export async function connectClient(db) {
  const client = new pg.Client(db).on('error', () => {})
  await client.connect()
  onTestFinished(() => client.end())
  return client
}

export function openSqliteFile(path) {
  const db = new Sqlite(path, { timeout: 30_000 })
  db.pragma('synchronous = FULL')
  onTestFinished(() => void db.close())
  return db
}

/** A request to the source `shop`, as its provider would sign it. */
export function shopRequest(id, { type = 'invoice.paid', now = Date.now() } = {}) {
  const body = JSON.stringify({ id, type })
  const signature = sign({ provider: SHOP.provider, secret: SHOP.secrets[0], body, now: new Date(now) })
  return { method: 'POST', headers: { 'content-type': 'application/json', ...signature }, body }
}

/** Receives an event from `shop`, and returns its id. */
export async function receiveFromShop({ hooks, clock }, key, type) {
  const request = new Request('http://localhost/in/shop', shopRequest(key, { type, now: clock?.now() }))
  const response = await hooks.receive('shop', request)
  expect(response.status).toBe(202)
  return (await response.json()).id
}

/** A promise, with the function that fulfils it. */
export function deferred() {
  let resolve: (value?: unknown) => void
  const promise = new Promise((fulfil) => {
    resolve = fulfil
  })
  return { promise, resolve }
}

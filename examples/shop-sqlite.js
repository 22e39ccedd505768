// A shop that publishes order.paid in its own SQLite transaction: the payment and the event commit
// together, or neither does.
import Database from 'better-sqlite3'
import express from 'express'
import { createHookwell } from 'hookwell'

const file = process.env.HOOKWELL_DB ?? 'shop.db'
// `dev` lets a customer's endpoint be on this machine. Leave it out in production.
const hooks = await createHookwell({ db: file, dev: true })
await hooks.endpoints.create({ tenant: 'acme', key: 'demo', url: process.env.CUSTOMER_URL })
await hooks.start()

const db = new Database(file)
db.pragma('synchronous = full') // This connection's commit is the event's too, so it must reach the disk.
db.exec(`
  create table if not exists payments (order_id text primary key, cents integer not null);
  create table if not exists wallets (tenant text primary key, cents integer not null check (cents >= 0));
  insert into wallets values ('acme', 10000) on conflict do nothing`)

const pay = db.transaction((tenant, order, cents) => {
  db.prepare('insert into payments values (?, ?)').run(order, cents)
  const event = hooks.publishSync({ tenant, type: 'order.paid', data: { order, cents } }, { tx: db })
  // If the wallet is short this throws, and the event is rolled back with the payment.
  db.prepare('update wallets set cents = cents - ? where tenant = ?').run(cents, tenant)
  return event
})

const app = express()
app.post('/orders/:order/pay', express.json(), (request, response) => {
  const cents = request.body?.cents
  if (!Number.isSafeInteger(cents) || cents <= 0) return response.status(400).json({ error: 'Give cents' })
  try {
    response.json(pay.immediate('acme', request.params.order, cents))
  } catch (error) {
    if (!error.code?.startsWith('SQLITE_CONSTRAINT')) throw error
    response.status(409).json({ error: 'Paid already, or the wallet is short' })
  }
})

const server = app.listen(process.env.PORT ?? 3000, '127.0.0.1', (error) => {
  if (error) throw error
  console.log(`Listening on http://127.0.0.1:${server.address().port}`)
})
process.once('SIGTERM', () => server.close(() => hooks.close()))

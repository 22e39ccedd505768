// A shop that publishes order.paid in its own PostgreSQL transaction: the payment and the event commit
// together, or neither does.
import express from 'express'
import { createHookwell } from 'hookwell'
import pg from 'pg'

const { HOOKWELL_DB = 'postgres://localhost/shop', HOOKWELL_ENCRYPTION_KEY } = process.env
// `dev` lets a customer's endpoint be on this machine. Leave it out in production.
const hooks = await createHookwell({ db: HOOKWELL_DB, encryptionKey: HOOKWELL_ENCRYPTION_KEY, dev: true })
await hooks.endpoints.create({ tenant: 'acme', key: 'demo', url: process.env.CUSTOMER_URL })
await hooks.start()

const pool = new pg.Pool({ connectionString: HOOKWELL_DB }).on('error', console.error)
await pool.query(`
  create table if not exists payments (order_id text primary key, cents bigint not null);
  create table if not exists wallets (tenant text primary key, cents bigint not null check (cents >= 0));
  insert into wallets values ('acme', 10000) on conflict do nothing`)

async function pay(tenant, order, cents) {
  const tx = await pool.connect()
  try {
    await tx.query('begin')
    await tx.query('insert into payments values ($1, $2)', [order, cents])
    const event = await hooks.publish({ tenant, type: 'order.paid', data: { order, cents } }, { tx })
    // If the wallet is short this throws, and the event is rolled back with the payment.
    await tx.query('update wallets set cents = cents - $1 where tenant = $2', [cents, tenant])
    await tx.query('commit')
    return event
  } catch (error) {
    await tx.query('rollback')
    throw error
  } finally {
    tx.release()
  }
}

const app = express()
app.post('/orders/:order/pay', express.json(), async (request, response) => {
  const cents = request.body?.cents
  if (!Number.isSafeInteger(cents) || cents <= 0) return response.status(400).json({ error: 'Give cents' })
  try {
    response.json(await pay('acme', request.params.order, cents))
  } catch (error) {
    if (!error.constraint) throw error
    response.status(409).json({ error: 'Paid already, or the wallet is short' })
  }
})

const server = app.listen(process.env.PORT ?? 3000, '127.0.0.1', (error) => {
  if (error) throw error
  console.log(`Listening on http://127.0.0.1:${server.address().port}`)
})
process.once('SIGTERM', () => server.close(() => hooks.close().then(() => pool.end())))

// Keeps subscriptions and credit in step with Stripe, on SQLite. Events may repeat and come in any order.
import { createServer } from 'node:http'
import Database from 'better-sqlite3'
import { createHookwell } from 'hookwell'

const file = process.env.HOOKWELL_DB ?? 'billing.db'
const hooks = await createHookwell({ db: file })
hooks.source('stripe', { provider: 'stripe', secrets: [process.env.STRIPE_WEBHOOK_SECRET] })

const db = new Database(file)
db.pragma('synchronous = FULL')
db.exec(`
  create table if not exists subscriptions (id text primary key, status text, stage integer, as_of integer);
  create table if not exists credits (invoice text primary key, customer text, cents integer)`)

// `created` is in whole seconds, so events often tie. A subscription's life only goes forward, which
// settles all but two updates in one second; if those matter, fetch the subscription from Stripe.
const STAGES = [
  'customer.subscription.created',
  'customer.subscription.updated',
  'customer.subscription.deleted',
]
const saveUnlessOlder = db.prepare(`
  insert into subscriptions values (?, ?, ?, ?)
  on conflict do update set status = excluded.status, stage = excluded.stage, as_of = excluded.as_of
  where (excluded.stage, excluded.as_of) >= (stage, as_of)`)

// Keyed by invoice, since someone may redeliver an event, and Stripe may send two for one change.
const credit = db.prepare('insert into credits values (?, ?, ?) on conflict do nothing')

const apply = db.transaction(({ type, created, data: { object } }, context) => {
  if (type === 'invoice.paid') credit.run(object.id, object.customer, object.amount_paid)
  else saveUnlessOlder.run(object.id, object.status, STAGES.indexOf(type), created)
  // The success commits with these writes, so a crash just after them does not run the handler again.
  context.complete({ tx: db })
})

hooks.handle({ source: 'stripe', name: 'billing', types: ['invoice.paid', ...STAGES] }, (event, context) => {
  apply.immediate(event.json(), context)
  console.log('Handled', event.id)
})
await hooks.start()

const server = createServer(hooks.listener).listen(process.env.PORT ?? 3000, '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`)
})
process.once('SIGTERM', () => server.close(() => hooks.close()))

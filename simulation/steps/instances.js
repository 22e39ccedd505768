import fc from 'fast-check'
import { auditErasure, auditLog, listAll } from '../audit.js'
import { ANYTHING } from '../customers.js'
import { Instance, LEASE_MS } from '../instance.js'
import { toMs } from '../model.js'
import { ensure } from '../violation.js'
import { respond } from './accounts.js'
import { SOURCES } from './owners.js'
import { on, oneOf, rarely } from './step.js'
import { providerFor } from './unsigned.js'

// Deploys, crashes, work and time.

const handler = fc.record({
  types: oneOf(undefined, ['order.*'], ['order.paid'], ['order.paid', 'user.new']),
  filter: rarely(4, oneOf({ 'data.region': 'eu' })),
  order: oneOf(
    {},
    { ordered: true },
    { orderBy: 'subject' },
    { debounce: { wait: '2s' } },
    { perAccount: { concurrency: 1 } },
    { orderBy: 'subject', perAccount: { rateLimit: 0.1 } },
  ),
  concurrency: oneOf(undefined, 2),
})

const roles = oneOf(['api'], ['api', 'handlers'], ['api', 'sender'], ['handlers'], ['sender'], ['worker'])

const MAX_POLLS = 30
const RETRY = { schedule: ['1m', '30m'] }

/** Replaces an instance with one that runs another version of the app. */
export async function deploy(world, step) {
  const { model, console } = world
  await stop(world, { on: step.on })
  const instance = new Instance(world, world.stores[step.on], {
    handler: step.handler,
    retention: step.retention,
    roles: step.roles,
  })
  const { hooks } = await instance.open()
  const { order, types, filter, concurrency } = step.handler ?? {}
  if (step.handler) {
    hooks.source('shop', { ...SOURCES.shop, respond, catchUp: providerFor(world) })
    const options = { source: 'shop', name: 'orders', retry: RETRY, types, filter, concurrency, ...order }
    hooks.handle({ ...options, schema: ANYTHING }, world.customers.handlerFor(instance))
  }
  world.calls++
  await instance.renew()
  world.instances[step.on] = instance
  if (step.handler) model.source('shop').exists = true
  // Without the role, the app's source is stored and its handler is not.
  if (step.handler && instance.hasRole('handlers')) {
    const owner = model.source('shop')
    const { id } = (await console.hooks.endpoints.list({ source: 'shop' })).data.find(
      ({ kind }) => kind === 'handler',
    )
    instance.handlerId = id
    model.noteStart(instance, id)
    const settings = {
      ordered: false,
      orderBy: null,
      debounce: null,
      perAccount: null,
      retry: RETRY,
      filter,
      concurrency,
      ...order,
    }
    const known = model.endpoints.find((endpoint) => endpoint.id === id)
    if (known) model.configure(known, settings)
    else model.addEndpoint({ id, key: model.unique('handler'), kind: 'handler', owner }, settings)
  } else model.noteStart(instance)
}

async function stop(world, step) {
  const instance = world.instances[step.on]
  if (!instance?.alive) return
  if (step.kill) return instance.kill()
  await instance.close()
  world.customers.dropRequestsOf(instance)
  world.model.noteStop(instance, { killed: false })
}

async function work(world, step) {
  const instance = world.instances[step.on]
  if (!instance?.alive) return world.work()
  if (step.killAfter) instance.interruptAfter(step.killAfter, () => instance.kill())
  instance.work()
  await world.settle()
  instance.interruptAfter()
}

/** No request is kept waiting for that long, since it would have timed out. */
export async function wait(world, step) {
  await world.work()
  while (world.customers.open.size > 0) {
    world.customers.answerAll()
    await world.settle()
  }
  await world.pass(toMs(step.time))
  if (step.thenWork) await world.work()
}

const lacksSender = ({ model, running }, { endpointId }) =>
  !running.some((instance) => instance.hasRole('sender')) &&
  !model.endpoints.some(({ id, kind }) => id === endpointId && kind === 'handler')

const needsWorker = (world, delivery) =>
  lacksSender(world, delivery) || world.model.isBetweenDrains(delivery.endpointId)

async function check(world) {
  await world.work()
  await auditLog(world)
  await auditErasure(world)
  // One instance can make work ready for the other, which finds it only at its next poll.
  for (let polls = 0; ; polls++) {
    const isBusy = world.customers.open.size > 0 || world.clock.now() - world.killedAt <= LEASE_MS
    if (isBusy || world.workers.length === 0) return
    const pending = await listAll(world.console.hooks.deliveries.list, { status: 'pending' })
    const silent = pending.find((delivery) => !delivery.waitingFor && !needsWorker(world, delivery))
    if (!silent) return
    ensure(
      polls < MAX_POLLS,
      'Not stranded',
      `a delivery waits and does not say for what: ${JSON.stringify(silent)}`,
    )
    await world.work()
  }
}

export const instanceSteps = {
  deploy: {
    weight: 3,
    always: true,
    fields: {
      on,
      handler: fc.option(handler, { nil: undefined, freq: 4 }),
      retention: rarely(5, oneOf('1h', '1h', '60d')),
      roles: rarely(3, roles),
    },
    run: deploy,
  },
  stop: { weight: 1, fields: { on, kill: fc.boolean() }, run: stop },
  work: {
    weight: 9,
    always: true,
    letsWorkersClaim: true,
    fields: { on: oneOf(0, 1, 2), killAfter: rarely(12, fc.integer({ min: 1, max: 14 })) },
    run: work,
  },
  wait: {
    weight: 5,
    always: true,
    letsWorkersClaim: true,
    fields: {
      time: oneOf('2s', '61s', '61s', '61s', '11m', '31m', '2h', '25h', '8d'),
      thenWork: fc.boolean(),
    },
    run: wait,
  },
  check: { weight: 2, always: true, letsWorkersClaim: true, fields: {}, run: check },
}

import { expect, test } from 'vitest'
import { parseSettings } from '../../src/config/settings.js'
import { ORDER_PAID, receiveFromShop, SHOP } from '../support/callers.js'
import { openHarness } from '../support/harness.js'

test.each([
  [
    'throw',
    () => {
      throw new Error('The log is full')
    },
  ],
  ['reject', () => Promise.reject(new Error('The log is full'))],
])("a logger whose methods %s changes no call's result", async (_, fail) => {
  const logger = { messages: [] }
  for (const level of ['info', 'warn', 'error']) {
    logger[level] = function (_fields, message) {
      this.messages.push(message)
      return fail()
    }
  }
  const harness = await openHarness('sqlite', { logger })
  const { hooks, publish, drain, advance, deliveryOf } = harness
  const id = await publish({ key: 'a' })
  expect(await hooks.publish({ ...ORDER_PAID, type: 'other', key: 'a' })).toEqual({ id, duplicate: true })

  await hooks.sources.put('shop', SHOP)
  hooks.handle({ source: 'shop', name: 'billing' }, (_event, { attempt }) => {
    if (attempt === 1) throw new Error('not yet')
  })
  const unsigned = new Request('http://localhost/in/shop', { method: 'POST', body: '{}' })
  expect((await hooks.receive('shop', unsigned)).status).toBe(401)
  const received = await receiveFromShop(harness, 'a')
  await drain()
  await advance('1m')
  expect(await deliveryOf(received)).toMatchObject({ status: 'succeeded', attemptCount: 2 })
  expect(logger.messages.length).toBeGreaterThanOrEqual(3)
})

test('a logger that lacks a method is refused, as its lines would be lost', () => {
  expect(() => parseSettings({ logger: { warn() {} } })).toThrow('logger: must have info, warn and error')
})

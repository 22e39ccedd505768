import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { eventBody, openSource } from './support.js'

onEachDatabase('idField', (kind) => {
  test('one id with two types is two events, which keep the id as their key', async () => {
    const { hooks, post, stored } = await openSource(kind, {
      provider: 'hmac',
      source: { idField: 'id', typeField: 'type' },
    })
    const statuses = []
    for (const type of ['order.created', 'order.paid', 'order.paid', 'order.created'])
      statuses.push((await post(eventBody('o1', type))).status)
    expect(statuses).toEqual([202, 202, 200, 200])
    expect((await stored()).map(({ key, type }) => `${key} ${type}`).sort()).toEqual([
      'o1 order.created',
      'o1 order.paid',
    ])
    expect((await hooks.events.list({ source: 'shop', key: 'o1' })).data).toHaveLength(2)
  })
})

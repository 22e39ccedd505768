import { expect, test, vi } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { openWithEndpoint } from '../support/sending.js'

onEachDatabase('the last command stands', (kind) => {
  test.each([true, undefined])(
    'a disabling with locked: %s overrules an enabling that is under way',
    async (locked) => {
      const { hooks, engine, endpoint, receiver, publishMany, drain } = await openWithEndpoint(kind)
      const { store } = engine.context
      await hooks.endpoints.disable(endpoint.id)
      await publishMany(10)
      const { stepJob } = store
      vi.spyOn(store, 'stepJob').mockImplementationOnce(async (...args) => {
        const next = await stepJob(...args)
        await hooks.endpoints.disable(endpoint.id, { locked })
        return next
      })
      const stands = { status: 'disabled', locked: Boolean(locked) }
      expect(await hooks.endpoints.enable(endpoint.id)).toMatchObject(stands)
      await drain()
      expect(await hooks.endpoints.get(endpoint.id)).toMatchObject(stands)
      expect((await hooks.audit.list({ target: endpoint.id })).data[0].action).toBe('endpoint.disabled')
      expect(receiver.requests).toEqual([])
    },
  )

  test('a task does not enable an endpoint that someone has disabled since it began', async () => {
    const { hooks, endpoint, send, drain } = await openWithEndpoint(kind, {
      answer: 400,
      retry: { schedule: [] },
      options: { disableAfter: 1 },
    })
    await send()
    const task = await hooks.deliveries.redeliverAll({ status: 'failed', enable: true })
    await hooks.endpoints.disable(endpoint.id)
    await drain()
    expect(await hooks.tasks.get(task.id)).toMatchObject({ status: 'finished', done: 1 })
    expect((await hooks.deliveries.list()).data).toMatchObject([{ status: 'held', attemptCount: 1 }])
  })
})

import { expect, test } from 'vitest'
import { eventBody, openSource } from '../sources/support.js'
import { onEachDatabase, runSql } from '../support/databases.js'

async function openFeed(kind) {
  const harness = await openSource(kind)
  return {
    ...harness,
    read: (cursor) => harness.engine.context.store.readFeed('source:shop', cursor, 2),
    async receive(key) {
      harness.clock.advance('1s')
      return (await harness.post(eventBody(key))).body.id
    },
  }
}

onEachDatabase("listen's feed", (kind) => {
  test('a cursor from before a restore gives what has arrived since, although the numbers have caught up', async () => {
    const { db, hooks, read, receive } = await openFeed(kind)
    await receive('in the backup')
    const lost = [await receive('lost 1'), await receive('lost 2'), await receive('lost 3')]
    const { cursor } = await read()

    // What a restore leaves: the later events are gone, and new ones have their numbers.
    const column = kind === 'sqlite' ? 'seq' : 'xid'
    const numbers = await runSql(
      db,
      `select cast(${column} as text) as number from hookwell.events order by id`,
    )
    const fresh = []
    for (const [index, id] of lost.entries()) {
      await hooks.events.delete(id, { force: true })
      fresh.push(await receive(`new ${index}`))
      await runSql(
        db,
        `update hookwell.events set ${column} = '${numbers[index + 1].number}' where id = '${fresh[index]}'`,
      )
    }
    const first = await read(cursor)
    const second = await read(first.cursor)
    expect([...first.ids, ...second.ids]).toEqual(fresh)
    expect((await read(second.cursor)).ids).toEqual([])
  })

  test('deleting the last event that was read repeats nothing', async () => {
    const { hooks, read, receive } = await openFeed(kind)
    await receive('a')
    const last = await receive('b')
    const { cursor } = await read()
    await hooks.events.delete(last, { force: true })
    const next = await receive('c')
    expect((await read(cursor)).ids).toEqual([next])
  })
})

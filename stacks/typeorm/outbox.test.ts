import { DataSource } from 'typeorm'
import { expect, onTestFinished, test } from 'vitest'
import { fromTypeOrm } from '../../src/index.js'
import { testAdapter } from '../../test/events/outbox/adapter-suite.js'
import { ORDER_PAID } from '../../test/support/callers.js'
import { onPostgres } from '../../test/support/databases.js'
import { openHarness } from '../../test/support/harness.js'

async function connect(url) {
  const dataSource = await new DataSource({ type: 'postgres', url }).initialize()
  onTestFinished(() => dataSource.destroy())
  return dataSource
}

testAdapter('TypeORM', async (url) => {
  const dataSource = await connect(url)
  return {
    database: dataSource,
    adaptDatabase: () => fromTypeOrm(dataSource.manager),
    transact: (work) =>
      dataSource.transaction(async (manager) => {
        await manager.query('insert into orders values (1)')
        return work(fromTypeOrm(manager), manager)
      }),
  }
})

onPostgres('a QueryRunner', () => {
  test('it is accepted only while its transaction is open', async () => {
    const { hooks, db } = await openHarness('postgres')
    const runner = (await connect(db)).createQueryRunner()
    expect(() => fromTypeOrm(runner)).toThrow('tx: has no TypeORM transaction in progress')

    await runner.startTransaction()
    const tx = fromTypeOrm(runner)
    const { id } = await hooks.publish(ORDER_PAID, { tx })
    await expect(hooks.publish(ORDER_PAID, { tx: runner })).rejects.toThrow('fromTypeOrm')
    await runner.commitTransaction()

    await expect(hooks.publish(ORDER_PAID, { tx })).rejects.toThrow(
      'tx: has no TypeORM transaction in progress',
    )
    await runner.release()
    expect((await hooks.events.list({ tenant: 'acme' })).data).toMatchObject([{ id }])
  })
})

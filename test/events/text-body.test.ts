import { expect, test } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { refusal } from '../support/sending.js'

onEachDatabase('a text body', (kind) => {
  test('outside ASCII may not be labelled with a charset that it is not sent in', async () => {
    const { db, publish } = await openHarness(kind)
    const send = (body, charset) =>
      publish({ data: undefined, body, contentType: `text/plain; charset=${charset}` })
    await expect(send('Zoë', 'ISO-8859-1')).rejects.toMatchObject(refusal('contentType'))
    await Promise.all([send('Zoe', 'ISO-8859-1'), send('Zoë', '"UTF-8"')])
    if (kind === 'sqlite') return
    const inSql = (charset) =>
      runSql(
        db,
        `select hookwell.publish('a', 'b', null, null, '{"body":"Zoë","contentType":"text/plain; charset=${charset}"}')`,
      )
    await expect(inSql('latin1')).rejects.toThrow('names another charset')
    expect(await inSql('utf-8')).toHaveLength(1)
  })
})

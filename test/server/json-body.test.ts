import { expect, test } from 'vitest'
import { parseJsonBody } from '../../src/server/json-body.js'
import { openWithEndpoint } from '../support/sending.js'

const BATCH = ['events', '*', 'data']

test.each([
  ['tenant', '{"tenant":"a","t\\u0065nant":"b"}', undefined],
  ['filter.$or.1.a', '{"filter":{"$or":[{"a":1},{"a":1,"b":{},"a":2}]}}', undefined],
  ['data', '{"data":{"a":1},"data":2}', ['data']],
  ['filter.data.a', '{"data":1,"filter":{"data":{"a":1,"a":2}}}', ['data']],
  ['events.1.key', '{"events":[{"key":"a"},{"key":"a","data":[],"key":"b"}]}', BATCH],
  ['events', '{"events":[{"data":1}],"events":null}', BATCH],
])('a repeated key is refused: %s', (field, text, exactPath) => {
  expect(() => parseJsonBody(Buffer.from(text), exactPath)).toThrow(`${field}: is given more than once`)
})

test('a key may recur in another object, and inside data, whose bytes are kept', () => {
  const text = '{"events":[{"data":{"a":1,"a":2},"b":{"b":1}},{"data":[{"a":1,"a":2}],"b":{}}]}'
  const { events } = parseJsonBody(Buffer.from(text), BATCH)
  expect(events.map(({ data }) => data.text)).toEqual(['{"a":1,"a":2}', '[{"a":1,"a":2}]'])
})

test('a filter with a repeated key gets a 400, and is not saved', async () => {
  const { hooks, endpoint, serve } = await openWithEndpoint('sqlite')
  const { api } = await serve()
  const body = '{"filter":{"data.total":{"$gt":10},"data.total":{"$lt":100}}}'
  expect(await api('PATCH', `/v1/endpoints/${endpoint.id}`, body)).toMatchObject({
    status: 400,
    body: { field: 'filter.data.total' },
  })
  expect((await hooks.endpoints.get(endpoint.id)).filter).toBeNull()
})

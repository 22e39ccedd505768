import http from 'node:http'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkHeaderName, checkHeaderValue, isSendableHeader } from '../../src/network/headers.js'
import { clientFor, listen } from './support.js'

const refusal = expect.objectContaining({
  field: 'headers.x',
  message: expect.not.stringContaining('hunter2'),
})

test.each([
  ...'Host content-length Connection Transfer-Encoding expect upgrade TE keep-alive trailer'.split(' '),
  ...['', 'a b', 'é', 'a\n', 'Authorization: hunter2'],
])('the name %j is refused', (name) => {
  expect(() => checkHeaderName(name, 'headers.x')).toThrow(refusal)
  expect(isSendableHeader(name, 'a')).toBe(false)
})

test.each(['hunter2\r\nX: y', 'hunter2\n', 'hunter2\0', 'hunter2\x7f', 'hunter2€'])(
  'the value %j is refused',
  (value) => {
    expect(() => checkHeaderValue(value, 'headers.x')).toThrow(refusal)
    expect(isSendableHeader('a', value)).toBe(false)
  },
)

test('ordinary headers pass', () => {
  expect(() => checkHeaderName('X-Api_Key', 'headers.x')).not.toThrow()
  expect(() => checkHeaderValue('Bearer a\tb é', 'headers.x')).not.toThrow()
  expect(isSendableHeader('Authorization', '')).toBe(true)
})

test('whatever is called sendable can be sent', async () => {
  const { url } = await listen(http.createServer((_, response) => response.end()))
  const { post } = clientFor()
  const value = fc.string({ unit: fc.integer({ min: 0, max: 260 }).map((code) => String.fromCharCode(code)) })
  const property = fc.asyncProperty(fc.string(), value, async (name, text) => {
    fc.pre(isSendableHeader(name, text))
    expect(await post(url, { headers: { [name]: text } })).toMatchObject({ statusCode: 200 })
  })
  await fc.assert(property, { seed: 1 })
})

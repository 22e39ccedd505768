import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { verify } from '../../src/signatures/index.js'

test("the providers' known answers give their result, id and type", () => {
  const vectors = JSON.parse(readFileSync(process.env.PROVIDER_VECTORS, 'utf8'))
  expect(vectors.length).toBeGreaterThan(0)
  for (const { name, provider, secret, now, url, method, headers, bodyBase64, valid, id, type } of vectors) {
    const body = Buffer.from(bodyBase64, 'base64')
    const result = verify({
      provider,
      secrets: [secret],
      headers,
      body,
      url,
      method,
      now: new Date(now * 1000),
    })
    expect.soft(result, name).toMatchObject({ ok: valid, ...(id && { key: id }), ...(type && { type }) })
  }
})

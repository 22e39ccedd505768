import { expect, test } from 'vitest'
import { KEYS } from '../../support/harness.js'
import { openSvix } from './support.js'

const url = 'http://127.0.0.1:9/'

async function open() {
  const server = await openSvix('sqlite', 1)
  await server.svix.application.create({ name: 'Acme', uid: 'acme' })
  const { id } = await server.svix.endpoint.create('acme', { url })
  const [{ id: ownId }] = (await server.hooks.endpoints.list({ tenant: 'acme' })).data
  const call = (method, path, key) =>
    fetch(`${server.url}/v1/${path}`, { method, headers: { authorization: `Bearer ${key}` } })
  return { ...server, id, ownId, call }
}

test("a read key finds no disabled transformation and no token URL's query in the audit log", async () => {
  const { svix, hooks, id, ownId, call } = await open()
  const code = 'function handler(webhook) { /* hidden-1 */ return webhook }'
  await svix.endpoint.patchTransformation('acme', id, { code, enabled: false })
  const oauth = { tokenUrl: `${url}?key=hidden-2`, clientId: 'id', clientSecret: 'secret' }
  await hooks.endpoints.update(ownId, { oauth })
  const shown = async (key) => (await (await call('GET', 'audit', key)).text()).match(/hidden-\d/g)
  expect(await shown(KEYS.apiKey)).toEqual(['hidden-2', 'hidden-1'])
  expect(await shown(KEYS.readKey)).toBeNull()
})

test('a portal link shows a secret only with ViewEndpointSecret', async () => {
  const { svix, ownId, call } = await open()
  async function reveal(...capabilities) {
    const { token } = await svix.authentication.appPortalAccess('acme', { capabilities })
    return (await call('POST', `endpoints/${ownId}/reveal-secret`, token)).status
  }
  expect([await reveal('ManageEndpoint'), await reveal('ManageEndpoint', 'ViewEndpointSecret')]).toEqual([
    403, 200,
  ])
})

test("replacing an endpoint leaves the operator's lock on it", async () => {
  const { svix, hooks, id, ownId } = await open()
  await hooks.endpoints.disable(ownId, { locked: true })
  expect(await svix.endpoint.update('acme', id, { url, description: 'New' })).toMatchObject({
    disabled: true,
  })
  expect(await hooks.endpoints.get(ownId)).toMatchObject({ locked: true, description: 'New' })
})

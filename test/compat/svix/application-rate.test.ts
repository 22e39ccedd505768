import { expect, test } from 'vitest'
import { openSvix, refusal } from './support.js'

test.each([1, 2])(
  "with SDK %i, an application's rate limit is refused unless it is null",
  async (version) => {
    const { svix, api } = await openSvix('sqlite', version)
    const app = { name: 'Acme', uid: 'acme' }
    expect(await refusal(svix.application.create({ ...app, throttleRate: 5 }))).toBe('422 body.throttleRate')
    expect(await svix.application.create({ ...app, throttleRate: null })).toMatchObject(app)
    for (const method of ['PUT', 'PATCH'])
      expect((await api(method, '/api/v1/app/acme', { ...app, rateLimit: 5 })).text).toContain(
        'each of its endpoints',
      )
  },
)

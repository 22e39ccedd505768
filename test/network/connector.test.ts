import { describe, expect, test, vi } from 'vitest'
import { clientFor, fakeClock, fakeConnector, policy, systemError, until } from './support.js'

const PUBLIC = '93.184.216.34'
const PUBLIC_V6 = '2606:4700::1111'
const HOOK = 'https://hook.test/'

function guarded(answers, addressPolicy = policy('tenant'), options = {}) {
  const fake = fakeConnector(options)
  const resolve = vi.fn(async () => answers.shift())
  return { ...fake, resolve, ...clientFor({ resolve, connect: fake.connect }, addressPolicy) }
}

describe('the guard', () => {
  test.each([[['10.0.0.7']], [[PUBLIC, '10.0.0.7']], [['::ffff:10.0.0.7', PUBLIC]], [[PUBLIC, 'fd00::7']]])(
    'blocks a name that resolves to %j, without saying so',
    async (addresses) => {
      const { post, dialled } = guarded([addresses])
      expect(await post(HOOK)).toEqual({
        error: 'blocked_address',
        detail: 'hook.test resolves to an address that is not public, so nothing was sent',
      })
      expect(dialled).toEqual([])
    },
  )

  test('dials the address that it checked, and checks again for the next connection', async () => {
    const { post, dialled } = guarded([[PUBLIC], ['127.0.0.1']])
    expect(await post(HOOK)).toMatchObject({ error: 'connection_refused' })
    expect(await post(HOOK)).toMatchObject({ error: 'blocked_address' })
    expect(dialled).toEqual([`${PUBLIC} 443`])
  })

  test.each([
    'https://127.0.0.1',
    'https://0x7f.1',
    'https://[::1]',
    'https://[::ffff:10.0.0.1]',
    'http://hook.test',
    'ftp://hook.test',
  ])('blocks %s with no lookup', async (url) => {
    const { post, dialled, resolve } = guarded([])
    expect(await post(url)).toMatchObject({ error: 'blocked_address' })
    expect([dialled, resolve.mock.calls]).toEqual([[], []])
  })

  test('lets the operator reach private addresses, but not link-local ones', async () => {
    const { post, dialled } = guarded([['10.0.0.7'], ['169.254.1.1']], policy('operator'))
    await post('http://billing/')
    await post('http://[fd00::7]:8080/')
    expect(await post('http://billing/')).toMatchObject({ error: 'blocked_address' })
    expect(dialled).toEqual(['10.0.0.7 80', 'fd00::7 8080'])
  })

  test('reaches localhost at whichever of its addresses is allowed', async () => {
    const { post, dialled } = guarded([['::1', '127.0.0.1']], policy('tenant', ['127.0.0.0/8'], true))
    await post('http://localhost:3000/')
    expect(dialled).toEqual(['127.0.0.1 3000'])
  })

  test('reports an empty answer as a DNS fault', async () => {
    expect(await guarded([[]]).post(HOOK)).toEqual({
      error: 'dns',
      detail: 'hook.test has no address in DNS',
    })
  })
})

describe('dialling', () => {
  test('tries every address, alternating families', async () => {
    const { post, dialled } = guarded([[PUBLIC_V6, PUBLIC, '8.8.8.8']])
    expect(await post(HOOK)).toMatchObject({ error: 'connection_refused' })
    expect(dialled).toEqual([`${PUBLIC} 443`, `${PUBLIC_V6} 443`, '8.8.8.8 443'])
  })

  test('keeps waiting for a distant address while it tries the others', async () => {
    fakeClock()
    const { post, sockets } = guarded([[PUBLIC, PUBLIC_V6, '8.8.8.8']], policy('operator'), { hang: true })
    post('http://hook.test/')
    await vi.advanceTimersByTimeAsync(300)
    sockets[1].destroy(systemError('ENETUNREACH'))
    await until(() => sockets.length === 3)
    await vi.advanceTimersByTimeAsync(3000)
    const write = vi.spyOn(sockets[0], 'write').mockReturnValue(true)
    sockets[0].emit('connect')
    await until(() => write.mock.calls.length > 0)
    expect(write.mock.calls[0][0]).toMatch(/^POST \/ HTTP\/1.1/)
    expect(sockets.map((socket) => socket.destroyed)).toEqual([false, true, true])
  })

  test('opens few sockets for a long answer, and the deadline ends them all', async () => {
    fakeClock()
    const addresses = Array.from({ length: 100 }, (_, index) => `8.8.8.${index}`)
    const { post, sockets } = guarded([addresses], policy('tenant'), { hang: true })
    const answer = post(HOOK, { timeoutMs: 10_000 })
    await vi.advanceTimersByTimeAsync(10_000)
    expect(await answer).toEqual({ error: 'timeout', detail: 'Timed out after 10000 ms while connecting' })
    expect(sockets.map((socket) => socket.destroyed)).toEqual(Array(8).fill(true))
    expect(vi.getTimerCount()).toBe(0)
  })

  test('dials nothing when DNS answers after the deadline', async () => {
    let answerLate: (addresses: string[]) => void
    const { post, dialled } = guarded([
      new Promise((resolve) => {
        answerLate = resolve
      }),
    ])
    expect(await post(HOOK, { timeoutMs: 1 })).toEqual({
      error: 'timeout',
      detail: 'Timed out after 1 ms while looking up the name',
    })
    answerLate([PUBLIC])
    await new Promise(setImmediate)
    expect(dialled).toEqual([])
  })

  test("keeps the address out of a system error's detail", async () => {
    const { post, sockets } = guarded([[PUBLIC]], policy('tenant'), { hang: true })
    const answer = post(HOOK)
    await until(() => sockets.length === 1)
    sockets[0].destroy(systemError('EACCES'))
    expect(await answer).toEqual({ error: 'network', detail: 'The request failed: EACCES' })
  })
})

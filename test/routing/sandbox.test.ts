import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { Sandbox } from '../../src/routing/sandbox.js'
import { SandboxWorker } from '../../src/routing/sandbox-worker.js'
import { TurnQueue } from '../../src/routing/turn-queue.js'
import { eventually } from '../support/callers.js'
import { runNode } from '../support/programs.js'

// The limit is generous so that a busy machine fails no test that is not about time.
const sandbox = new Sandbox({ timeLimit: 20_000 })
const impatient = new Sandbox({ timeLimit: 200 })
afterAll(() => Promise.all([sandbox.close(), impatient.close()]))

const URL = 'https://example.com/hook'
const webhook = (body = '{"total":3}') => ({
  method: 'POST',
  url: URL,
  eventType: 'order.paid',
  body: Buffer.from(body),
})
const script = (statements) => `function handler(webhook) { ${statements}; return webhook }`
const run = (statements, body) => sandbox.transform('acme', script(statements), webhook(body))
const bodyOf = async (result) => (await result).body?.toString()

test('a script changes the method, URL, headers and payload', async () => {
  const result = await run(`
    console.log('ignored')
    webhook.method = 'put'
    webhook.url += '/' + webhook.eventType
    webhook.headers = { 'X-Total': webhook.payload.total, 'X-Absent': undefined }
    webhook.payload = { text: 'é😀\\0 ' + webhook.payload.total }`)
  expect(result).toEqual({
    method: 'PUT',
    url: `${URL}/order.paid`,
    headers: { 'x-total': '3' },
    body: Buffer.from('{"text":"é😀\\u0000 3"}'),
  })
  expect(await run('return { cancel: true }')).toEqual({ cancel: true })
})

test.each([
  '{ "price": 1.10, "id": 9007199254740993, "2": -0, "1": 1e999, "__proto__": "\\ud800\\u00e9" }\n',
  '\ufeff{"a":1}',
  '"text"',
  'null',
  '',
  '1,"url":"https://elsewhere.example"',
  Buffer.from([0xff, 0, 0xfe]),
])('an unchanged payload keeps its bytes: %j', async (body) => {
  expect(await run('webhook = { ...webhook }', body)).toEqual({
    method: 'POST',
    url: URL,
    headers: {},
    body: undefined,
  })
})

test('text is sent as it is when it came as text, or has a content type of its own', async () => {
  expect(await bodyOf(run('webhook.payload += "&b=2"', 'a=1'))).toBe('a=1&b=2')
  expect(await bodyOf(run('webhook.payload = "a"'))).toBe('"a"')
  expect(await bodyOf(run('webhook.payload = "a"; webhook.headers = { "Content-Type": "text/plain" }'))).toBe(
    'a',
  )
})

test.each([
  ['return', 'handler must return the webhook'],
  ['return Promise.resolve(webhook)', 'handler must not be async'],
  ['\nwebhook.payload.a.b', /^TypeError: .* \(line 2, column \d+\)$/],
  ['throw "a\\0".repeat(1e4)', /^.{1,500}$/],
  ['throw null', 'null'],
  ['throw Promise.resolve(1)', /./],
  ['webhook.payload.self = webhook', 'circular'],
  ['webhook.cancel = "yes"', 'webhook.cancel: must be true or false'],
  ['webhook.method = "DELETE"', 'webhook.method: must be POST, PUT or PATCH'],
  ['webhook.url = 1', 'webhook.url: must be text'],
  ['delete webhook.payload', 'webhook.payload: is missing'],
  ['webhook.payload = "a".repeat(5.5 * 2 ** 20)', 'webhook.payload: is larger than 5 MiB'],
  ['webhook.headers = ["a"]', 'webhook.headers: must be an object'],
  ['webhook.headers = { "a b": "c" }', 'webhook.headers: must be a header name'],
  ['webhook.headers = { a: "b\\r\\nc: d" }', 'webhook.headers.a: a header value cannot hold line breaks'],
  ['webhook.headers = { a: {} }', 'webhook.headers.a: must be text'],
  ['webhook.headers = { a: "b".repeat(17000) }', 'webhook.headers: must be at most'],
  ['new URL("nowhere")', /^TypeError: Invalid URL \(line 1/],
  ['"a".localeCompare("b", "no such")', /^RangeError/],
  ['btoa("€")', /^InvalidCharacterError/],
  ['new Date().toLocaleString("en", { timeZone: "Mars/Base" })', /^RangeError: .*Mars/],
  ['new URL("https://a.example/" + "a".repeat(70000))', 'over the limit of 65536 characters'],
  ['for (let n = 0; n < 101; n++) (1).toLocaleString("en-x-a" + n)', '100 different locale formats'],
  ['handler(webhook)', 'stack'],
  ['JSON.parse("[".repeat(1e6))', 'stack'],
  ['new ArrayBuffer(2 ** 30)', 'more than 64 MiB of memory'],
  ['const all = []; for (;;) all.push(new Uint8Array(2 ** 20))', 'more than 64 MiB of memory'],
  ['globalThis.list = null; for (;;) list = { list }', 'more than 64 MiB of memory'],
])('a fault is a result: %s', async (statements, error) => {
  expect((await run(statements)).error).toMatch(error)
  expect(await bodyOf(run('webhook.payload = 1'))).toBe('1')
})

test.each([
  `(1234.5).toLocaleString('de-DE')`,
  `[NaN, -0, 1 / 0, 12345678901234567890n].map((n) => n.toLocaleString('en-IN'))`,
  `[1234.5, null, 2].toLocaleString('de-DE', { style: 'currency', currency: 'EUR' })`,
  `new Float64Array([1234.5]).toLocaleString('de-DE')`,
  `new Date(0).toLocaleString('en-GB', { timeZone: 'Asia/Tokyo' })`,
  `new Date(0).toLocaleString('en-US', { timeZone: 'UTC', month: 'long' })`,
  `new Date(0).toLocaleDateString('fr', { timeZone: 'UTC', dateStyle: 'full' })`,
  `new Date(0).toLocaleTimeString('en-US', { timeZone: 'America/New_York' })`,
  `new Date(NaN).toLocaleString()`,
  `['z', 'ä', 'a10', 'a9', 'B'].sort((a, b) => a.localeCompare(b, 'de', { numeric: true }))`,
  `['b', 'ä', 'C', 'a'].sort((a, b) => a.localeCompare(b, undefined, { caseFirst: 'upper' }) || a.localeCompare(b))`,
  `['a'.localeCompare('B'), 'a'.localeCompare('a')]`,
  `['z', 'ä', 'B'].sort(new Intl.Collator('sv').compare)`,
  `['I'.toLocaleLowerCase('tr'), 'i'.toLocaleUpperCase('tr')]`,
  `Intl.NumberFormat('ja', { style: 'currency', currency: 'JPY' }).formatToParts(1234.5)`,
  `new Intl.DateTimeFormat('de', { timeZone: 'UTC' }).formatRange(new Date(0), 1e9)`,
  `[new Intl.ListFormat('en').format(new Set('abc')), new Intl.RelativeTimeFormat('es').format(-1, 'day')]`,
  `[new Intl.PluralRules('pl').select(5), new Intl.DisplayNames('en', { type: 'region' }).of('NO')]`,
  `[btoa('a\\0é'), atob(' YQ== ')]`,
  `(({ origin, pathname, port, hash }) => [origin, pathname, port, hash])(new URL('../é#x', 'https://bücher.example:443/a/b/'))`,
  `((url) => { url.searchParams.set('a', '1 &'); url.pathname += '/x'; url.searchParams.append('c', 3); return url })(new URL('https://a.example/p?a=0&b&a=2'))`,
  `((url) => { const { searchParams } = url; url.search = 'z=1'; return [...searchParams] })(new URL('https://a.example/?a'))`,
  `((query) => { query.sort(); query.delete('c'); return [String(query), query.getAll('a'), query.get('c'), query.has('b', 'é'), query.size] })(new URLSearchParams({ b: 'é', a: 1, c: 2 }))`,
  `[URL.canParse('nowhere'), [...new URLSearchParams('?a=%C3%A9+b').values()]]`,
])('a script gets what Node gives for %s', async (expression) => {
  const expected = JSON.stringify(new Function(`return ${expression}`)())
  expect(await run(`webhook.payload = ${expression}`)).toMatchObject({ body: Buffer.from(expected) })
})

test('the locale is en-US unless one is named, on any machine', async () => {
  expect(await bodyOf(run('webhook.payload = (1234.5).toLocaleString()'))).toBe('"1,234.5"')
})

test.each([
  'const URL = "mine"',
  'var URL = "mine"',
  'function URL() {}; URL.toJSON = () => "mine"',
  'function btoa() { return "mine" }; let URL = btoa()',
])('a script may declare a name that is built in: %s', async (declaration) => {
  const code = `${declaration}; ${script('webhook.payload = [URL, new URLSearchParams("a=1").get("a")]')}`
  expect(await bodyOf(sandbox.transform('acme', code, webhook()))).toBe('["mine","1"]')
})

test('a script can add a header without making the object first', async () => {
  expect((await run(`webhook.headers['x-a'] = '1'`)).headers).toEqual({ 'x-a': '1' })
})

test('a script has no I/O, and sees nothing of another tenant with the same code', async () => {
  const names = 'process require fetch setTimeout std os WebAssembly'.split(' ')
  expect(await bodyOf(run(`webhook.payload = ${JSON.stringify(names)}.filter((n) => n in globalThis)`))).toBe(
    '[]',
  )
  const code = script('webhook.payload = [Object.prototype.seen ?? 0]; Object.prototype.seen = 1')
  const results = ['a', 'b', 'c'].map((tenant) => bodyOf(sandbox.transform(tenant, code, webhook())))
  expect(await Promise.all(results)).toEqual(['[0]', '[0]', '[0]'])
})

test('each of many requests gets its own result', async () => {
  const numbers = Array.from({ length: 600 }, (_, number) => number)
  const results = numbers.map((number) =>
    bodyOf(
      sandbox.transform(
        `t${number % 3}`,
        script(`webhook.payload = [webhook.payload, ${number % 2}]`),
        webhook(`${number}`),
      ),
    ),
  )
  expect(await Promise.all(results)).toEqual(numbers.map((number) => `[${number},${number % 2}]`))
})

test.each([
  'for (;;) try { for (;;); } catch {}',
  '/(a+)+$/.test("a".repeat(60) + "b")',
  'Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)',
  'for (;;) try { btoa("a") } catch {}',
  'throw { toJSON() { for (;;); } }',
])('the time limit holds: %s', async (statements) => {
  expect(await impatient.transform('acme', script(statements), webhook())).toEqual({
    error: 'the script was stopped: it ran for more than 200 ms',
  })
})

test("one tenant's endless loops do not hold up another, and closing rejects what is left", async () => {
  const shared = new Sandbox({ timeLimit: 500 })
  onTestFinished(() => shared.close())
  let stopped = 0
  const loops = Array.from({ length: 200 }, () =>
    shared.transform('hostile', script('for (;;);'), webhook()).then(
      () => void stopped++,
      (error) => error.code,
    ),
  )
  for (let count = 0; count < 30; count++) {
    expect(await bodyOf(shared.transform('acme', script('webhook.payload = 1'), webhook()))).toBe('1')
  }
  expect(stopped).toBeLessThan(15)
  await shared.close()
  expect((await Promise.all(loops)).at(-1)).toBe('closed')
  await expect(shared.checkScript('acme', script(''))).rejects.toMatchObject({ code: 'closed' })
})

test('a thread that stays silent is ended and replaced, and its running job is blamed', async () => {
  const running = new Int32Array(new SharedArrayBuffer(4))
  const worker = new SandboxWorker(600_000, running)
  onTestFinished(() => worker.close())
  const job = (code) => ({ script: { key: code, code } })

  // Only the main thread's timer is faked, so it fires long before the thread's own limit.
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const results = worker.run([job('for (;;);'), job(script(''))])
  await eventually(() => Atomics.load(running, 0)).toBe(0)
  vi.runAllTimers()
  expect(await results).toMatchObject([
    { outcome: { error: 'the script was stopped: its thread was ended' } },
  ])
  expect(await worker.run([job(script(''))])).toMatchObject([{ outcome: { loaded: true } }])
})

test('tenants go in order of the time that they have lately used', () => {
  const queue = new TurnQueue()
  const take = (slow, now) => {
    for (const tenant of ['slow', 'busy', 'new']) queue.add({ tenant })
    const taken = queue.take({ slow, now }, () => true)
    queue.takeAll()
    return taken.map(({ tenant }) => tenant)
  }
  queue.charge('slow', 500, 0)
  queue.charge('busy', 10, 0)
  expect([take(false, 1), take(true, 1)]).toEqual([['new', 'busy'], ['slow']])
  queue.charge('busy', 10, 60_000)
  expect(take(false, 60_000)).toEqual(['new', 'slow', 'busy'])
})

test.each([
  [
    'function handler(webhook) {\n  return webhook +* 1\n}',
    /^transform: SyntaxError: .*\(line 2, column \d+\)$/,
  ],
  ['\n\nthrow new Error("no")', /^transform: Error: no \(line 3, column \d+\)$/],
  ['function other() {}', 'transform: must define function handler(webhook)'],
  ['import fs from "node:fs"', 'transform: SyntaxError'],
  [' '.repeat(70_000), 'transform: is larger than 64 KiB'],
])('a bad script is refused when it is checked: %#', async (code, message) => {
  await expect(sandbox.checkScript('acme', code)).rejects.toThrow(message)
})

test('checking accepts an arrow function, and stops top-level code that runs away', async () => {
  await sandbox.checkScript('acme', 'const handler = (webhook) => webhook')
  await expect(impatient.checkScript('acme', 'for (;;);', 'code')).rejects.toMatchObject({
    code: 'invalid_input',
    message: 'code: the script was stopped: it ran for more than 200 ms',
  })
})

test('a process waits for its transformation, and then exits without close()', async () => {
  const program = `
    import { Sandbox } from './dist/routing/sandbox.js'
    const webhook = { method: 'POST', url: '', eventType: 'a', body: Buffer.from('1') }
    const code = 'const handler = () => ({ cancel: true })'
    console.log(JSON.stringify(await new Sandbox({ timeLimit: 20000 }).transform('a', code, webhook)))`
  const { ended } = runNode(['--input-type=module', '--eval', program])
  expect(await ended).toEqual({ exit: 0, stdout: '{"cancel":true}\n', stderr: '' })
})

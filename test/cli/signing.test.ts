import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { verify as githubVerifies } from '@octokit/webhooks-methods'
import Stripe from 'stripe'
import { describe, expect, test } from 'vitest'
import { parseCapturedRequest } from '../../src/cli/captured-request.js'
import { sign } from '../../src/signatures/index.js'
import { temporaryFolder } from '../support/databases.js'
import { runCli } from '../support/processes.js'
import { startReceiver } from '../support/receiver.js'
import { runInProcess } from './in-process.js'
import { openServer } from './support.js'

const secret = 'whsec_c2VjcmV0c2VjcmV0'
const body = '{"id":"evt_1","type":"invoice.paid"}'
const runWith = (runner) => (command, provider, args, input) =>
  runner([command, '--provider', provider, ...args], { input, env: { HOOKWELL_SECRET: secret } })
const run = runWith(runInProcess)
/** For what only a process shows: its exit code, and the bytes of a real pipe. */
const runProcess = runWith(runCli)

describe('trigger', () => {
  test('sends a token where --token says, and verify finds it there', async () => {
    const app = await startReceiver()
    const token = ['--token', '{"header":"Authorization","prefix":"Bearer"}']
    await run('trigger', 'token', [...token, '--to', app.url], body)
    const { authorization } = app.requests[0].headers
    expect(authorization).toBe(`Bearer ${secret}`)
    expect(
      (await run('verify', 'token', [...token, '-H', `Authorization: ${authorization}`], body)).code,
    ).toBe(0)
  })

  test("posts a file's exact bytes with a signature that GitHub's library accepts", async () => {
    const app = await startReceiver({ status: 200, body: 'thanks' })
    const file = join(temporaryFolder(), 'push.json')
    writeFileSync(file, '{ "ref": "größe" }\n')
    const to = ` ${app.url.replace('http://', '')}/hook `
    const result = await runProcess('trigger', 'GitHub', [
      '--to',
      to,
      '--type',
      'push',
      '--id',
      'g1',
      '-H',
      'X-Own: 1',
      file,
    ])
    expect(result).toMatchObject({ code: 0, stdout: `200 from ${app.url}/hook\n  thanks` })
    const [{ headers, body }] = app.requests
    expect(headers).toMatchObject({ 'x-github-event': 'push', 'x-github-delivery': 'g1', 'x-own': '1' })
    expect(await githubVerifies(secret, '{ "ref": "größe" }\n', headers['x-hub-signature-256'])).toBe(true)
    expect(body.toString()).toBe('{ "ref": "größe" }\n')
  })

  test.each([
    ['twilio', '{"a":1}'],
    ['twilio', 'MessageStatus=sent'],
    ['linear', '{"type":"Issue"}'],
    ['hmac', body, { header: 'X-Acme' }],
  ])('a %s source accepts %s from standard input', async (provider, input, signature) => {
    const { hooks, url } = await openServer()
    await hooks.sources.put('in', { provider, secrets: [secret], signature })
    const format = signature ? ['--signature', JSON.stringify(signature)] : []
    const result = await run('trigger', provider, ['--to', `${url}/in/in`, '--json', ...format], input)
    expect([result.code, result.json().status]).toEqual([0, signature ? 202 : 200])
    expect((await hooks.events.list()).data).toHaveLength(1)
  })

  test.each([
    ['stripe', '--type', '{"id":"evt_1"}'],
    ['standard', '--type', '{"type":"other"}'],
    ['linear', '--type', '{}'],
    ['stripe', '--id', body],
  ])('refuses a %s request whose %s would do nothing', async (provider, flag, input) => {
    const app = await startReceiver()
    const result = await run('trigger', provider, ['--to', app.url, flag, 'invoice.paid'], input)
    expect(result.code).not.toBe(0)
    expect(result.stderr).toMatch(new RegExp(`${flag}:? does nothing here.*in the body`))
    expect(app.requests).toEqual([])
  })

  test('takes a --type and an --id that the body has, and says when the app has had the event', async () => {
    const { hooks, url } = await openServer()
    await hooks.sources.put('shop', { provider: 'stripe', secrets: [secret] })
    const send = () =>
      run('trigger', 'stripe', ['--to', `${url}/in/shop`, '--type', 'invoice.paid', '--id', 'evt_1'], body)
    expect(await send()).toMatchObject({ code: 0, stderr: '' })
    expect(await send()).toMatchObject({ code: 0, stderr: expect.stringContaining('duplicate') })
  })

  test('exits with 1 for a redirect, which it does not follow', async () => {
    const app = await startReceiver({ status: 308, headers: { location: '/elsewhere' } })
    const result = await runProcess('trigger', 'stripe', ['--to', app.url], body)
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('points to /elsewhere') })
    expect(app.requests).toHaveLength(1)
  })

  test.each([
    ['strpie', [], 'Did you mean "stripe"'],
    ['discord', [], 'private key'],
    ['stripe', ['absent.json'], 'no such file'],
    ['stripe', ['-H', 'no colon'], 'Name: value'],
  ])('sends nothing for %s %j, and names the cause', async (provider, args, cause) => {
    const app = await startReceiver()
    const result = await run('trigger', provider, ['--to', app.url, ...args], body)
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
    expect(app.requests).toEqual([])
  })
})

describe('verify', () => {
  const stripeHeader = (options) =>
    `Stripe-Signature: ${Stripe.webhooks.generateTestHeaderString({ payload: body, secret, ...options })}`
  const capture = (header, text = body) =>
    `POST /in/x HTTP/1.1\r\nHost: example.com\r\n${header}\r\nContent-Length: ${body.length}\r\n\r\n${text}`

  test("accepts a raw request, with an editor's newline after it", async () => {
    const result = await runProcess('verify', 'stripe', ['--json'], `${capture(stripeHeader())}\n`)
    expect([result.code, result.json()]).toEqual([0, { ok: true, key: 'evt_1', type: 'invoice.paid' }])
  })

  test('accepts an old body and header, given when it arrived', async () => {
    const header = stripeHeader({ timestamp: Date.UTC(2026, 2, 1) / 1000 })
    const result = await run('verify', 'stripe', ['-H', header, '--now', '2026-03-01T00:01:00Z'], body)
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('authentic') })
  })

  test('takes a signed URL from the request, or from --signed-url', async () => {
    const signedFor = (url) => {
      const [[name, value]] = Object.entries(sign({ provider: 'square', secret, body, url }))
      return capture(`${name}: ${value}`)
    }
    expect((await run('verify', 'square', [], signedFor('https://example.com/in/x'))).code).toBe(0)
    const url = 'https://example.org/public'
    expect((await run('verify', 'square', ['--signed-url', url], signedFor(url))).code).toBe(0)
  })

  test.each([
    ['Clock skew', 'stripe', [], capture(stripeHeader({ timestamp: 1_700_000_000 }))],
    ['trailing newline', 'stripe', ['-H', stripeHeader()], `${body}\n`],
    ['re-serialised', 'stripe', [], capture(stripeHeader(), JSON.stringify(JSON.parse(body), null, 2))],
    ['decoded from base64', 'stripe', [], capture(stripeHeader({ secret: 'secretsecret' }))],
    ['matches as stripe', 'github', [], capture(stripeHeader())],
  ])('fails and says "%s"', async (cause, provider, args, input) => {
    const result = await run('verify', provider, args, input)
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining(cause) })
  })
})

test.each([
  ['bare line feeds', 'POST / HTTP/2\nA: 1\n\none\r\n\r\ntwo', 'one\r\n\r\ntwo'],
  ['no body', 'GET /?a=1 HTTP/1.1\r\nA: 1\r\n', ''],
  [
    'chunks',
    'POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n\xff\r\n\r\n1\r\nb\r\n0\r\n\r\n',
    '\xff\r\nb',
  ],
  ['chunks already joined', 'POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{}', '{}'],
])('a captured request with %s keeps its body', (_, raw, expected) => {
  expect(parseCapturedRequest(Buffer.from(raw, 'latin1')).body.toString('latin1')).toBe(expected)
})

test('a chunked body that is cut short is refused', () => {
  const raw = Buffer.from('POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nff\r\nab')
  expect(() => parseCapturedRequest(raw)).toThrow('cut short')
})

describe('a file saved on Windows', () => {
  const header = `X-Hub-Signature-256: ${sign({ provider: 'github', secret, body })['x-hub-signature-256']}`
  const request = `POST /in/x HTTP/1.1\r\n${header}\r\n\r\n${body}`

  test('verifies with a byte-order mark before its request line', async () => {
    expect((await run('verify', 'github', [], `\ufeff${request}`)).code).toBe(0)
  })

  test.each([
    ['byte-order mark', ['-H', header], Buffer.from(`\ufeff${body}`)],
    ['UTF-16', ['-H', header], Buffer.from(`\ufeff${body}`, 'utf16le')],
    ['UTF-16', [], Buffer.from(`\ufeff${request}`, 'utf16le').swap16()],
  ])('otherwise fails to verify, and "%s" is named', async (cause, args, input) => {
    const result = await runProcess('verify', 'github', args, input)
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining(cause) })
  })

  test('is sent as it is, with a remark', async () => {
    const app = await startReceiver()
    const input = Buffer.from(`\ufeff${body}\r\n`)
    expect((await runProcess('trigger', 'github', ['--to', app.url], input)).stderr).toContain(
      'byte-order mark',
    )
    expect(app.requests[0].body).toEqual(input)
  })
})

test('a secret from an unset variable is named by its flag', async () => {
  expect((await runProcess('verify', 'github', ['--secret', ''], body)).stderr).toContain(
    '--secret: is empty',
  )
})

import { execFileSync, spawn } from 'node:child_process'
import { createPrivateKey } from 'node:crypto'
import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createTlsIdentity } from '../../src/network/tls-identity.js'
import { createAuthority, startTlsReceiver } from '../support/certificates.js'
import { clientFor, tempFile } from './support.js'

const authority = createAuthority()
const stranger = createAuthority('Other CA')
const { ca } = authority
const [alice, bob, mallory] = [authority.client('alice', 10), authority.client('bob'), stranger.client()]
const identity = (settings) => createTlsIdentity(settings, 'tls')
const encrypted = (type) =>
  createPrivateKey(alice.key).export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'word' })

describe('the settings', () => {
  test('show the certificate and hide the key', () => {
    const made = identity({ ca, ...alice })
    expect(made.certificate.subject).toBe('CN=alice')
    expect((made.certificate.expiresAt - Date.now()) / 86_400_000).toBeCloseTo(10, 1)
    expect(inspect(made, { depth: 9 }) + JSON.stringify(made)).not.toContain('PRIVATE')
    expect(identity({ ca }).certificate).toBeUndefined()
  })

  test.each([
    ['CRLF', (pem) => pem.replaceAll('\n', '\r\n')],
    ['indented', (pem) => `  ${pem.replaceAll('\n', ' \n    ')}`],
    ['escaped line breaks', (pem) => JSON.stringify(pem)],
    ['one line', (pem) => pem.replaceAll('\n', ' ')],
    ['with notes', (pem) => `Bag Attributes\n  friendlyName: a-b\n${pem}`],
  ])('are taken as pasted: %s', (_, paste) => {
    const pasted = identity({ ca: paste(ca), cert: paste(alice.cert), key: paste(alice.key) })
    expect(pasted.pem()).toEqual({ ca, ...alice })
    expect(pasted.id).toBe(identity({ ca, ...alice }).id)
  })

  test('put the certificate that matches the key first', () => {
    expect(identity({ key: alice.key, cert: ca + alice.cert }).pem().cert).toBe(alice.cert + ca)
  })

  test.each([
    ['tls.ca: must be PEM', { ca: '/etc/ca.pem' }],
    ['tls.ca: has a PEM block that is cut off', { ca: ca + ca.slice(0, 200) }],
    ['tls.ca: certificate 2 is damaged', { ca: ca + ca.replace(/\n.{8}/, '\n') }],
    ['tls.ca: must be at most 64 KiB', { ca: ca.repeat(200) }],
    ['tls.cert: holds a private key', { ...alice, cert: alice.cert + alice.key }],
    ['tls.cert: is needed', { key: alice.key }],
    ['tls.key: is needed', { cert: alice.cert }],
    ['tls.key: does not match', { cert: bob.cert, key: alice.key }],
    ['tls.key: must be one private key', { cert: alice.cert, key: alice.cert }],
    ['tls.key: is damaged', { ...alice, key: alice.key.replace(/\n.{8}/, '\n') }],
    ['tls.key: is encrypted', { ...alice, key: encrypted('pkcs8') }],
    ['tls.key: is encrypted', { ...alice, key: encrypted('sec1') }],
  ])('are refused with "%s"', async (message, settings) => {
    const error = await (async () => identity(settings))().catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining(message) })
    expect(inspect(error)).not.toContain(alice.key.split('\n')[2])
  })
})

test('an intermediate authority can be trusted without its root', async () => {
  const intermediate = authority.intermediate()
  const { url } = await startTlsReceiver(intermediate)
  expect(await clientFor().post(url, { tls: identity({ ca: intermediate.ca }) })).toMatchObject({
    statusCode: 200,
  })
})

describe.each(['TLSv1.2', 'TLSv1.3'])('under %s', (maxVersion) => {
  test.each([
    ['keep-alive', []],
    [
      'close',
      [
        { clientName: 'alice', resumed: true },
        { clientName: 'bob', resumed: true },
      ],
    ],
  ])('identities share no connection or session (%s)', async (connection, later) => {
    const answer = { status: 200, headers: { connection } }
    const { url, connections } = await startTlsReceiver(authority, { clientCa: ca, maxVersion, answer })
    const { post } = clientFor({ ca })
    for (const client of [alice, bob, alice, bob]) {
      expect(await post(url, { tls: identity(client) })).toMatchObject({ statusCode: 200 })
    }
    expect(await post(url)).toMatchObject({
      error: 'tls',
      detail: expect.stringContaining('wants a client certificate'),
    })
    expect(connections).toEqual([
      { clientName: 'alice', resumed: false },
      { clientName: 'bob', resumed: false },
      ...later,
    ])
  })

  test("one identity's trust in a server does not pass to another", async () => {
    const { url } = await startTlsReceiver(authority, { maxVersion })
    const { post } = clientFor()
    expect(await post(url, { tls: identity({ ca }) })).toMatchObject({ statusCode: 200 })
    for (const tls of [undefined, identity({ ca: stranger.ca })]) {
      expect(await post(url, { tls })).toEqual({
        error: 'tls',
        detail: expect.stringContaining("this endpoint's CA (tls.ca)"),
      })
    }
  })

  test('a server that hangs up on a certificate is understood', async () => {
    const { url } = await startTlsReceiver(authority, { clientCa: ca, maxVersion })
    const answer = await clientFor({ ca }).post(url, { tls: identity(mallory) })
    expect(answer.detail).toContain('a different client certificate')
  })

  test("a server's alert about the certificate's authority is explained", async () => {
    const { cert, key } = authority.server()
    const version = maxVersion === 'TLSv1.2' ? '-tls1_2' : '-tls1_3'
    const flags = `s_server -accept 127.0.0.1:0 -Verify 2 -verify_return_error ${version}`.split(' ')
    const server = spawn('openssl', [...flags, '-cert', tempFile(cert + key), '-CAfile', tempFile(ca)])
    onTestFinished(() => void server.kill('SIGKILL'))
    const address = await new Promise((resolve) =>
      server.stdout.on('data', (output) => {
        const match = /ACCEPT (\S+)/.exec(output)
        if (match) resolve(match[1])
      }),
    )
    const answer = await clientFor({ ca }).post(`https://${address}`, { tls: identity(mallory) })
    // Under TLS 1.3 the server's reset can overtake its alert.
    const wanted =
      maxVersion === 'TLSv1.2' ? /from another authority/ : /from another authority|different client/
    expect(answer.detail).toMatch(wanted)
  })
})

test.each([
  ['-addtrust', { statusCode: 200 }],
  ['-addreject', { error: 'tls' }],
])('a TRUSTED CERTIFICATE made with %s serverAuth means what it says', async (option, expected) => {
  const trusted = String(execFileSync('openssl', ['x509', '-trustout', option, 'serverAuth'], { input: ca }))
  expect(trusted).toMatch(/^-----BEGIN TRUSTED CERTIFICATE/)
  const { url } = await startTlsReceiver(authority)
  // It is read once when it is saved, and again when it is used.
  const tls = identity(identity({ ca: trusted }).pem())
  expect(await clientFor().post(url, { tls })).toMatchObject(expected)
})

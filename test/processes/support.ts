import { once } from 'node:events'
import { connect } from 'node:net'
import { onTestFinished } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { freshDatabase } from '../support/databases.js'
import { apiClient, KEYS } from '../support/harness.js'
import { spawnServer } from '../support/serve-process.js'

export const MIB = 1024 * 1024
export const SECRET = 'a shared secret'
export const KEY_FLAGS = { 'api-key': KEYS.apiKey, 'encryption-key': KEYS.encryptionKey }

/** A real `hookwell serve` with a small heap, killed when the test ends. */
export async function startServer(flags = {}, options = {}) {
  const db = flags.db ?? (await freshDatabase('sqlite'))
  const server = await spawnServer(
    { ...KEY_FLAGS, ...flags, db },
    { nodeArgs: ['--max-old-space-size=192'], ...options },
  )
  onTestFinished(() => server.stop())
  const api = apiClient(server.url)
  return Object.assign(server, {
    db,
    api,
    /** Each source is named after its provider. */
    addSource: (provider, fields) =>
      api('PUT', `/v1/sources/${provider}`, { provider, secrets: [SECRET], ...fields }),
    post: (provider, body, headers) =>
      api('POST', `/in/${provider}`, body, {
        key: null,
        headers: {
          ...sign({ provider, secret: SECRET, body, url: `${server.url}/in/${provider}` }),
          ...headers,
        },
      }),
  })
}

/** Begins a POST by hand. `answer` is the status that comes back, or 0 if the connection closes first. */
export async function rawPost({ url }, path, headers, { endHead = true } = {}) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {})
  onTestFinished(() => socket.destroy())
  const answer = new Promise((resolve) => {
    socket
      .once('data', (data) => resolve(Number(data.toString().split(' ')[1])))
      .once('close', () => resolve(0))
  })
  await once(socket, 'connect')
  const lines = Object.entries({ host: 'localhost', ...headers }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  )
  socket.write(`POST ${path} HTTP/1.1\r\n${lines.join('')}${endHead ? '\r\n' : ''}`)
  return { socket, answer, write: (data) => new Promise((resolve) => socket.write(data, resolve)) }
}

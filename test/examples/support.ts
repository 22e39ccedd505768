import { fileURLToPath } from 'node:url'
import { KEYS } from '../support/harness.js'
import { startProcess } from '../support/processes.js'

export function runExample(file, env) {
  const script = fileURLToPath(new URL(`../../examples/${file}`, import.meta.url))
  return startProcess(script, [], { env: { PORT: '0', HOOKWELL_ENCRYPTION_KEY: KEYS.encryptionKey, ...env } })
}

/** Resolves once it listens. */
export async function serveExample(file, env) {
  const example = runExample(file, env)
  const [line] = await example.printed(/^Listening on /)
  const url = line.replace('Listening on ', '')
  const post = (path, body, headers) =>
    fetch(url + path, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } })
  return { ...example, url, post }
}

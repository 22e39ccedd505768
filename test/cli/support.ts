import { providerRequest } from '../../src/testing/provider-request.js'
import { temporaryFolder } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'
import { runCli, startCli } from '../support/processes.js'
import { startReceiver } from '../support/receiver.js'

export const PRODUCTION_SECRET = `whsec_${Buffer.from('the secret that only production has').toString('base64')}`

/** A server, and `cli(args)` to run a command against it with the API key. */
export async function openServer(kind = 'sqlite', options = {}) {
  const harness = await openHarness(kind, options)
  const { url } = await harness.serve()
  const env = { HOOKWELL_URL: url, HOOKWELL_API_KEY: KEYS.apiKey }
  return { ...harness, url, cli: (args, more) => runCli(args, { env, ...more }) }
}

/** A server with the source `shop`, a developer's app, and a folder to run `listen` in. */
export async function openLaptop(kind = 'sqlite', source = { provider: 'stripe' }) {
  const server = await openServer(kind, { clock: null })
  await server.hooks.sources.put('shop', { secrets: [PRODUCTION_SECRET], ...source })
  const app = await startReceiver()
  const cwd = temporaryFolder()
  const argsFor = (args, { url = server.url, to = `${app.url}/hook` } = {}) => [
    ...['listen', '--url', url, '--read-key', KEYS.readKey, '--source', 'shop', '--forward-to', to],
    ...args,
  ]
  return {
    ...server,
    app,
    cwd,
    /** Resolves once it is listening. */
    async listen(args = [], where = {}) {
      const listener = startCli(argsFor(['--json', ...args], where), { cwd })
      const [opening] = await listener.printed(/"secret"/)
      return {
        ...listener,
        ...JSON.parse(opening),
        forwarded: (count) => listener.printed(/"status"/, count),
      }
    },
    runListen: (args, where) => runCli(argsFor(args, where), { cwd }),
    /** Has the provider send a body, and returns the answer's text. */
    async receive(body, more) {
      const { url, ...request } = providerRequest({
        ...source,
        secret: PRODUCTION_SECRET,
        url: new URL(`${server.url}/in/shop`),
        headers: {},
        body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
        now: new Date(),
        ...more,
      })
      const response = await fetch(url, { method: 'POST', ...request })
      if (!response.ok) throw new Error(await response.text())
      return response.text()
    },
  }
}

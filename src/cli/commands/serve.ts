import { Command } from 'commander'
import { z } from 'zod'
import { keyFileOf } from '../../config/key-file.js'
import { requiredKeys } from '../../config/open-keyring.js'
import { parseSettings, type Settings } from '../../config/settings.js'
import { HookwellError } from '../../errors.js'
import { IN_MEMORY } from '../../store/open.js'
import { line, parseInput, wholeNumber } from '../../values/input.js'
import { addServerSettings, type Flags, inTermsOfFlags, optionsFromFlags } from '../server-settings.js'
import { example } from '../terminal.js'

const address = z.object({
  host: line(255)
    .transform((host) => host.replace(/^\[(.*)\]$/, '$1'))
    .default('127.0.0.1'),
  port: wholeNumber(0, 65535).default(8787),
})

export const serveCommand = addServerSettings(new Command('serve'))
  .description('run the API, the dashboard and the deliveries')
  .addHelpText('after', example('hookwell serve --dev'))
  .action((flags: Flags) => serve(flags).catch((error) => Promise.reject(inTermsOfFlags(error))))

async function serve(flags: Flags): Promise<void> {
  // Loaded here, so that the other commands start quickly.
  const [{ createHookwell }, { engineOf }, { createHookwellServer }, { listen }] = await Promise.all([
    import('../../index.js'),
    import('../../hookwell.js'),
    import('../../server/index.js'),
    import('../../server/listen.js'),
  ])
  const { host: givenHost, port: givenPort, ...options } = optionsFromFlags(flags)
  const { host, port } = parseInput(address, { host: givenHost, port: givenPort }, { code: 'invalid_config' })
  if (parseSettings(options).dev && !/^(localhost|127(\.\d+){3}|::1)$/i.test(host)) {
    throw new HookwellError('invalid_config', 'host: must be a loopback address with --dev', {
      field: 'host',
    })
  }
  // A log that cannot be written, to a full disk or a closed pipe, must not end the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
  const hooks = await createHookwell(options)
  const { context, worker } = engineOf(hooks)
  const { settings, logger } = context

  try {
    const server = await listen(createHookwellServer(hooks).listener, host, port)
    try {
      await hooks.start()
      const stopped = stopSignal()
      logger.info({ url: server.url, roles: settings.roles, database: context.store.dialect }, 'listening')
      console.log(welcome(server.url, settings))
      logger.info({ signal: await stopped }, 'shutting down')
    } finally {
      await Promise.all([server.close(), worker.stop()])
    }
  } finally {
    await hooks.close()
  }
}

/** A second signal changes nothing, as npm and a terminal may each pass on the same Ctrl-C. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, resolve)
  })
}

function welcome(url: string, settings: Settings): string {
  const lines = [`Hookwell is listening on ${url}`]
  if (!settings.roles.includes('api')) return lines.join('\n')
  if (settings.apiKey.length === 0 && settings.db !== IN_MEMORY)
    lines.push(`The API key is in ${keyFileOf(String(settings.db))}`)
  if (!settings.dev) return lines.join('\n')

  const [key = ''] = requiredKeys(settings, 'apiKey')
  return [
    ...lines,
    '',
    'Open the dashboard, signed in, to send and receive a first webhook:',
    `  ${url}/#key=${encodeURIComponent(key)}`,
    '',
    'Or publish an event from another terminal:',
    `  curl ${url}/v1/events -H 'Authorization: Bearer ${key}' \\`,
    `    -d '{"tenant":"acme","type":"order.paid","data":{"order":8841}}'`,
    '',
  ].join('\n')
}

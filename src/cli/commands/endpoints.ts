import { Command } from 'commander'
import type { Endpoint } from '../../endpoints/schemas.js'
import { connect, pathOf, serverCommand } from '../api-client.js'
import { listCommand, OWNER_FILTERS, ownerOf, showCommand } from '../browse.js'
import { example, print, printFields, printJson } from '../terminal.js'

const list = listCommand<Endpoint>('endpoints', {
  filters: [...OWNER_FILTERS, ['--status <status>', 'enabled or disabled']],
  columns: {
    ID: (endpoint) => endpoint.id,
    OWNER: ownerOf,
    STATUS: ({ status, disabledReason }) => (disabledReason ? `${status} (${disabledReason})` : status),
    TYPES: (endpoint) => endpoint.types?.join(',') ?? '*',
    TARGET: (endpoint) =>
      endpoint.url ?? (endpoint.kind === 'handler' ? `handler ${endpoint.name}` : endpoint.kind),
  },
  sample: '--status disabled',
})

const show = showCommand<Endpoint>('endpoints', {
  argument: '<id>',
  description: "show an endpoint's settings and its last error",
  sample: 'ep_…',
  show: printFields,
})

const enable = serverCommand('enable')
  .description('enable an endpoint, and send what it missed')
  .argument('<id>')
  .option('--no-replay', 'skip what it missed')
  .addHelpText('after', example('hookwell endpoints enable ep_…'))
  .action(async (id: string, { replay, json }, command: Command) => {
    const path = `${pathOf('endpoints', id)}/enable`
    const endpoint = await connect(command).post<Endpoint>(path, JSON.stringify({ replay }))
    if (json) printJson(endpoint)
    else print(`${endpoint.id} is ${endpoint.status}.`)
  })

export const endpointsCommand = new Command('endpoints')
  .description('list, show and enable endpoints')
  .addHelpText('after', example('hookwell endpoints list --tenant acme'))
  .addCommand(list)
  .addCommand(show)
  .addCommand(enable)

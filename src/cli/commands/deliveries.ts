import { Command } from 'commander'
import type { Delivery, DeliveryDetail } from '../../delivery/schemas.js'
import { connect, pathOf, serverCommand } from '../api-client.js'
import { listCommand, OWNER_FILTERS, ownerOf, showCommand, TIME_FILTERS } from '../browse.js'
import { example, print, printFields, printJson, printTable } from '../terminal.js'

const list = listCommand<Delivery>('deliveries', {
  filters: [
    ['--status <status>', 'pending, held, succeeded or failed'],
    ['--event <id>', "only this event's"],
    ['--endpoint <id>', "only this endpoint's"],
    ...OWNER_FILTERS,
    ...TIME_FILTERS,
  ],
  columns: {
    ID: (delivery) => delivery.id,
    OWNER: ownerOf,
    TYPE: (delivery) => delivery.type,
    STATUS: ({ status, failedReason }) => (failedReason ? `${status} (${failedReason})` : status),
    ATTEMPTS: (delivery) => delivery.attemptCount,
    LAST: (delivery) => delivery.lastStatusCode ?? delivery.lastError,
    NEXT: (delivery) => delivery.nextAttemptAt,
  },
  sample: '--status failed',
})

const show = showCommand<DeliveryDetail>('deliveries', {
  argument: '<id>',
  description: 'show a delivery and its attempts',
  sample: 'dlv_…',
  show({ attempts, ...fields }) {
    printFields(fields)
    if (attempts.length === 0) return
    print('')
    printTable(attempts, {
      ATTEMPT: ({ number, manual }) => (manual ? `${number} (manual)` : number),
      STARTED: (attempt) => attempt.startedAt,
      MS: (attempt) => attempt.durationMs,
      STATUS: (attempt) => attempt.statusCode,
      ERROR: (attempt) => attempt.error,
      RESPONSE: (attempt) => attempt.response.replace(/\s+/g, ' ').trim(),
    })
  },
})

const redeliver = serverCommand('redeliver')
  .description('send a finished delivery again, or make an unfinished one due')
  .argument('<id>')
  .addHelpText('after', example('hookwell deliveries redeliver dlv_…'))
  .action(async (id: string, { json }, command: Command) => {
    const delivery = await connect(command).post<DeliveryDetail>(`${pathOf('deliveries', id)}/redeliver`)
    if (json) printJson(delivery)
    else if (delivery.status === 'held')
      print(`${delivery.id} is held until ${delivery.endpointId} is enabled.`)
    else print(`Queued ${delivery.id}.`)
  })

export const deliveriesCommand = new Command('deliveries')
  .description('list, show and redeliver deliveries')
  .addHelpText('after', example('hookwell deliveries list --status failed'))
  .addCommand(list)
  .addCommand(show)
  .addCommand(redeliver)

import type { Command } from 'commander'
import { invalidInput, messageOf } from '../../errors.js'
import type { Published } from '../../events/schemas.js'
import { connect, serverCommand } from '../api-client.js'
import { readInput } from '../inputs.js'
import { example, notify, print, printJson } from '../terminal.js'

export const publishCommand = serverCommand('publish', 'publish')
  .description('publish an event for a tenant, and print its id')
  .argument('[file]', "the event's data, as JSON, which keeps its bytes (default: standard input)")
  .requiredOption('--tenant <tenant>', 'whose endpoints get it')
  .requiredOption('--type <type>', 'such as order.paid')
  .option('--key <key>', 'a repeated key stores nothing')
  .option('--subject <subject>', 'for searching, such as an order number')
  .addHelpText('after', example(`echo '{"order":8841}' | hookwell publish --tenant acme --type order.paid`))
  .action(async (file: string | undefined, { tenant, type, key, subject, json }, command: Command) => {
    const api = connect(command)
    const data = jsonTextIn(await readInput(file))
    const fields = JSON.stringify({ tenant, type, key, subject })
    const receipt = await api.post<Published>('/v1/events', `${fields.slice(0, -1)},"data":${data}}`)
    if (json) return printJson(receipt)
    if (receipt.duplicate) notify('This key was used before, so nothing was stored. The first event is:')
    print(receipt.id)
  })

/** Checked here, since text that is not one JSON value could add fields to the request around it. */
function jsonTextIn(bytes: Buffer): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes)
    JSON.parse(text)
    return text
  } catch (error) {
    throw invalidInput('data', `is not JSON in UTF-8: ${messageOf(error)}`)
  }
}

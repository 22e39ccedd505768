import { type Command, Option } from 'commander'
import { invalidInput } from '../../errors.js'
import type { Source } from '../../sources/schemas.js'
import { matchesType } from '../../values/routing.js'
import { connect, pathOf, serverCommand } from '../api-client.js'
import { isSuccess } from '../http.js'
import { parseUrl, repeated } from '../inputs.js'
import { type FeedEvent, formatOf, newSecretFor } from '../listen/copy.js'
import { follow, patiently, takePosition } from '../listen/follow.js'
import { fetchBody, forward, type Route } from '../listen/forward.js'
import { createReport } from '../listen/report.js'
import { openState } from '../listen/state.js'
import { example } from '../terminal.js'

interface ListenFlags {
  source: string
  forwardTo: string
  types?: string[]
  account?: string
  event?: string
  stateDir: string
  json?: boolean
}

export const listenCommand = serverCommand('listen', 'read')
  .summary("post copies of a server's incoming events to your app, with no tunnel")
  .description(
    "Post copies of a source's events to your app, signed afresh with a local secret. It goes on from " +
      "where it last stopped, waits for a server or an app that is down, and leaves the server's own deliveries alone.",
  )
  .requiredOption('--source <name>', 'the source to follow')
  .requiredOption(
    '--forward-to <url>',
    "your app's route; an event's account replaces {account}, or follows /in/<source>",
  )
  .option('--account <account>', "only this account's events")
  .option('--types <list>', 'only these types, with commas, such as invoice.*,charge.failed', repeated)
  .addOption(
    new Option('--event <id>', 'post this one event and exit, with 1 unless the answer is 2xx').conflicts([
      'types',
      'account',
    ]),
  )
  .option('--state-dir <folder>', 'where the position and the local secret are kept', '.hookwell')
  .addHelpText(
    'after',
    example(
      'export HOOKWELL_URL=https://hooks.example.com HOOKWELL_READ_KEY=…',
      'hookwell listen --source stripe --forward-to localhost:3000/in/stripe',
    ),
  )
  .action(listen)

async function listen(flags: ListenFlags, command: Command): Promise<void> {
  const api = connect(command)
  const target = parseUrl(flags.forwardTo, '--forward-to')
  const types = flags.types && (await parseTypes(flags.types))
  const findSource = () => api.get<Source>(pathOf('sources', flags.source))
  const source = await (flags.event === undefined ? patiently(findSource) : findSource())
  const account = flags.account?.trim()
  if (account !== undefined && !source.accounts)
    throw invalidInput('--account', `cannot be used, because the source ${source.name} has no accounts`)
  const state = openState(
    flags.stateDir,
    { server: api.url, source: source.name, target },
    newSecretFor(source),
  )
  const route: Route = { api, source, target, secret: state.current.secret }
  const report = createReport(flags.json)

  if (flags.event !== undefined) {
    const event = await api.get<FeedEvent>(`/internal/events/${encodeURIComponent(flags.event.trim())}`)
    if (event.source !== source.name)
      throw invalidInput('--event', `did not come from the source ${source.name}`)
    report.opening(route, formatOf(source))
    const answer = await forward(route, event, await fetchBody(api, event))
    report.forwarded(event, answer)
    if (!isSuccess(answer.status)) process.exitCode = 1
    return
  }

  // The state is whole at every moment, so there is nothing to finish.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0))
  // Before it says that it is listening, so that every event from then on is seen.
  await takePosition(route, state)
  report.opening(route, formatOf(source))
  const isWanted = (event: FeedEvent) =>
    matchesType(types, event.type, event.action) && (account === undefined || event.account === account)
  await follow(route, state, isWanted, report)
}

async function parseTypes(lists: string[]): Promise<string[]> {
  const { parseInput, typePatterns } = await import('../../values/input.js')
  const patterns = lists.flatMap((list) => list.split(',')).filter((pattern) => pattern.trim() !== '')
  if (patterns.length === 0) throw invalidInput('--types', 'must not be empty; leave it out for every type')
  return patterns.map((pattern) => parseInput(typePatterns.element, pattern, { name: '--types' }))
}

import { z } from 'zod'
import { invalidInput } from '../../errors.js'
import { pipeline } from '../../queue/attempts/attempt.js'
import { traceStep } from '../../queue/attempts/trace.js'
import { readList, storeList } from '../../values/routing.js'
import type { DeclaredHandler, Destination } from '../destination.js'
import { crashStep } from './gate.js'
import { runHandler } from './run.js'
import type { Subscription } from './sql.js'
import { declarationName, subscriptionStep } from './subscription.js'

const api = { fields: {}, view: { name: z.string().nullable().describe("A handler's name.") } }

export interface HandlerSettings {
  /** Whether its `types` were last set through the API. They then count as declared, until the next start. */
  typesFromApi?: boolean
}

/** An endpoint that is a function in the user's own app. Only the processes that have it deliver to it. */
export const handlerDestination: Destination<typeof api, HandlerSettings> = {
  noun: 'a handler',
  api,
  refuses: ['envelope', 'channels'],
  defaultTimeout: (server) => server.handlerTimeout,

  beforeUpdate(draft, { filter, types }) {
    if (filter !== undefined) throw invalidInput('filter', 'of a handler is set in its code')
    if (types !== undefined && storeList(types) !== draft.types) draft.own.typesFromApi = true
  },
  // Its name is stored as its key.
  describe: (_, { row }) => ({ name: row.key, key: null }),

  isServedBy: (row, { handlers }) => handlers.has(row.seq),
  createSender({ row, settings }, { context, handlers, gate }) {
    const { subscription, ...code } = handlers.get(row.seq) as DeclaredHandler
    const own = settings.typesFromApi ? { ...subscription, types: readList(row.types) } : subscription
    const inForce: Subscription[] = JSON.parse(row.declarations ?? '[]')
    return {
      declaration: declarationName(own, inForce),
      run: pipeline(
        [subscriptionStep(own, inForce), crashStep(context, gate), traceStep(row)],
        runHandler(context, code, settings.timeout),
      ),
    }
  },
}

import { pipeline } from '../../queue/attempts/attempt.js'
import { traceStep } from '../../queue/attempts/trace.js'
import { readList } from '../../values/routing.js'
import type { DeclaredHandler, EndpointKind } from '../destination.js'
import { crashStep } from './gate.js'
import { runHandler } from './run.js'
import type { Subscription } from './sql.js'
import { declarationName, subscriptionStep } from './subscription.js'

/** An endpoint that is a function in the user's own app. Only the processes that have it deliver to it. */
export const handlerKind: EndpointKind = {
  noun: 'a handler',
  refuses: ['url', 'headers', 'batch', 'signatures', 'envelope', 'transform', 'tls', 'oauth', 'channels'],
  isServedBy: (row, { handlers }) => handlers.has(row.seq),

  createSender(row, settings, { context, handlers, gate }) {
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

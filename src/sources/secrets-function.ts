import { isDeepStrictEqual } from 'node:util'
import { LRUCache } from 'lru-cache'
import { HookwellError } from '../errors.js'
import { singleFlight } from '../network/single-flight.js'
import { SECOND } from '../values/duration.js'
import { parseInput } from '../values/input.js'
import { Limiter } from '../values/limiter.js'
import type { CompiledSource } from './compile.js'
import { within } from './deadline.js'
import { accountInput } from './schemas.js'

type Secrets = readonly string[] | null | undefined

/** Gives an account's secrets, or none if there is no such account. Anyone can choose the text of `account`. */
export type SecretsFunction = (account: string) => Secrets | PromiseLike<Secrets>

export const CALLS_AT_ONCE = 8
const CALLS_WAITING = 1000
const DEADLINE_MS = 5 * SECOND
const REMEMBERED_ACCOUNTS = 50_000

/** Finds accounts through the user's function. Requests that come together for one account share a call. */
export function accountsFrom(source: CompiledSource, secretsOf: SecretsFunction) {
  const known = new LRUCache<string, { secrets: string[]; compiled: CompiledSource }>({
    maxSize: REMEMBERED_ACCOUNTS,
    sizeCalculation: () => 1,
  })
  const busy = () =>
    new HookwellError('unavailable', "Too many requests are waiting for a source's secrets function")
  // Accounts that have had secrets get a queue of their own, which made-up names cannot fill.
  const knownQueue = new Limiter(CALLS_AT_ONCE, CALLS_WAITING, busy)
  const newQueue = new Limiter(CALLS_AT_ONCE, CALLS_WAITING, busy)

  return singleFlight(async (account): Promise<CompiledSource | undefined> => {
    const before = known.get(account)
    const startBy = performance.now() + DEADLINE_MS
    const given = await (before ? knownQueue : newQueue).run(() => {
      if (performance.now() > startBy) throw busy()
      return within(DEADLINE_MS, 'The secrets function', secretsOf(account))
    })
    if (given == null || (Array.isArray(given) && given.length === 0)) return void known.delete(account)
    if (before && isDeepStrictEqual(before.secrets, given)) return before.compiled
    const { secrets } = parseInput(accountInput, { secrets: given })
    const compiled = source.forAccount(account, secrets)
    known.set(account, { secrets, compiled })
    return compiled
  })
}

import { readMeta, writeMeta } from '../../store/meta.js'
import { lockName, type Operation } from '../../store/operation.js'

/** The key of the one row that each process watches to keep its sources and accounts up to date. */
export const SOURCE_CHANGES = 'source_changes'

/** A process that has missed more changes than this reads everything again. */
const RECENT_ACCOUNTS = 100

interface ChangeLog {
  version: number
  /** The account that each of the latest versions changed, oldest first. */
  accounts: string[]
}

const parseLog = (stored: string | undefined): ChangeLog =>
  JSON.parse(stored ?? '{"version":0,"accounts":[]}')

/** Notes a change to one account or, with no path, to a source. Call it last, as it locks out other changes. */
export function* noteSourceChange(accountPath?: string): Operation<void> {
  yield* lockName(SOURCE_CHANGES)
  const log = parseLog(yield* readMeta(SOURCE_CHANGES))
  const accounts = accountPath === undefined ? [] : [...log.accounts, accountPath].slice(-RECENT_ACCOUNTS)
  yield* writeMeta(SOURCE_CHANGES, JSON.stringify({ version: log.version + 1, accounts }))
}

export function changesSince(
  seen: number | undefined,
  stored: string | undefined,
): { version: number; accounts: string[] | 'everything' } {
  const { version, accounts } = parseLog(stored)
  const missed = version - (seen ?? version)
  // The version goes back when a backup is restored.
  const isListed = missed >= 0 && missed <= accounts.length
  return { version, accounts: isListed ? accounts.slice(accounts.length - missed) : 'everything' }
}

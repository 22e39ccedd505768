import type { Context } from '../context.js'
import { createThrottle } from '../telemetry/logger.js'
import { DAY, isoTime } from '../values/duration.js'
import { nameOf, type Owner } from '../values/owner.js'
import type { CompiledSource } from './compile.js'
import type { VerificationToken } from './schemas.js'
import { accountPath } from './sql/accounts.js'

// Notion sends its signing secret in a handshake. It is stored encrypted, for an admin to read.

const READABLE_MS = DAY

/** The result stores a token, or returns false if it is still storing another for the same URL. */
export function createTokenKeeper({ store, keyring, logger }: Context) {
  const throttled = createThrottle()
  // Anyone can send a token, so a flood of them gets one write at a time.
  const writing = new Set<string>()

  return async ({ owner, account }: CompiledSource, token: string): Promise<boolean> => {
    const path = accountPath(owner, account ?? '')
    if (writing.has(path)) return false
    writing.add(path)
    try {
      await store.putVerificationToken(owner, account ?? '', keyring.encrypt({ token }, path))
    } finally {
      writing.delete(path)
    }
    throttled(owner, () =>
      logger.warn(
        { source: nameOf(owner), account },
        "a verification token has arrived: read it on the source's page, or with sources.revealToken()",
      ),
    )
    return true
  }
}

export async function revealVerificationToken(
  { store, keyring, actor }: Context,
  owner: Owner,
  account = '',
): Promise<VerificationToken> {
  const row = await store.revealVerificationToken(actor, owner, account, READABLE_MS)
  if (!row) return { token: null, receivedAt: null }
  const { token } = keyring.decrypt<{ token: string }>(row.encrypted, accountPath(owner, account))
  return { token, receivedAt: isoTime(row.receivedAt) }
}

import { createHash } from 'node:crypto'
import type { Context } from '../../context.js'
import type { SvixCall } from './route.js'
import type { ReplyKey, StoredReply } from './sql/stored-replies.js'

/** An idempotency key counts only for one credential and one route. */
export const hashRequest = (credential: string, route: string, params: object, key: string) =>
  createHash('sha256')
    .update(JSON.stringify([credential, route, params, key]))
    .digest()
    .toString('base64url', 0, 18)

/** For a command that is repeatable by itself, such as the creating half of a PUT. */
export const NO_REPLY_KEY: ReplyKey = { id: undefined, encrypted: null }

/**
 * Runs `commit` unless this request has been answered before, and gives the first request's result either way.
 * `commit` passes the key to one of the store's idempotent commands. A `secret` for the answer is stored encrypted.
 */
export async function once<Result>(
  { context, requestHash: id }: SvixCall,
  commit: (key: ReplyKey) => Promise<StoredReply<Result>>,
  secret?: string,
): Promise<{ result: Result; secret: string | undefined }> {
  if (id === undefined) return { result: (await commit(NO_REPLY_KEY)).result, secret }
  const { store, keyring } = context
  const first = (await store.storedReply(id)) as StoredReply<Result> | undefined
  const { result, encrypted } =
    first ?? (await commit({ id, encrypted: secret === undefined ? null : keyring.encrypt(secret, id) }))
  return { result, secret: encrypted === null ? undefined : keyring.decrypt<string>(encrypted, id) }
}

/**
 * A context in which the library's own checks run as usual, and its final command is replaced. That lets a
 * reply or an alias be stored in the same commit as the change.
 */
export const withCommands = (context: Context, commands: Partial<Context['store']>): Context => ({
  ...context,
  store: { ...context.store, ...commands } as Context['store'],
})

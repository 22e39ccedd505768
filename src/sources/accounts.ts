import { isDeepStrictEqual } from 'node:util'
import type { z } from 'zod'
import type { Context } from '../context.js'
import { HookwellError, invalidInput, notFound } from '../errors.js'
import { isoTime } from '../values/duration.js'
import { accountName, pageFilter, parseInput, sourceName } from '../values/input.js'
import { nameOf, type Owner, sourceOwner } from '../values/owner.js'
import { type Page, readCursor, toPage } from '../values/page.js'
import { compileSource, type SourceSecrets, type SourceSettings } from './compile.js'
import { accountInput, type SourceAccount } from './schemas.js'
import type { SourceCache } from './source-cache.js'
import { type AccountRow, accountPath } from './sql/accounts.js'

function parseAccount(text: string): string {
  const account = parseInput(accountName, text, { name: 'account' })
  if (/^\.\.?$/.test(account)) throw invalidInput('account', 'cannot be "." or "..", which a URL cannot hold')
  return account
}

export function createAccountManagement(context: Context, sources: SourceCache) {
  const { store, keyring, settings } = context
  const secretsOf = ({ owner, account, encrypted }: AccountRow) =>
    keyring.decrypt<SourceSecrets>(encrypted, accountPath(owner, account)).secrets

  /** Secrets that were given for another provider are not in use, and so are not listed. */
  const describe = (row: AccountRow, { provider }: SourceSettings): SourceAccount => ({
    source: nameOf(row.owner),
    account: row.account,
    url: `${settings.publicUrl ?? ''}/in/${nameOf(row.owner)}/${encodeURIComponent(row.account)}`,
    secretIds: row.provider === provider ? secretsOf(row).map((secret) => keyring.fingerprint(secret)) : [],
    createdAt: isoTime(row.createdAt),
    updatedAt: isoTime(row.updatedAt),
  })

  async function findSource(text: string): Promise<{ owner: Owner; settings: SourceSettings }> {
    await sources.declared.storeAll()
    const name = sourceName.safeParse(text).data
    const row = name && (await store.sourceByOwner(sourceOwner(name)))
    if (!row) throw notFound('source', String(text))
    return {
      owner: row.owner,
      settings: sources.declared.get(name)?.content.settings ?? JSON.parse(row.settings),
    }
  }

  return {
    /**
     * Creates the account or replaces its secrets. It receives at `/in/<source>/<account>`.
     *
     * @example
     * await hooks.sources.accounts.put('shopify', 'acme.myshopify.com', { secrets: [secret] })
     */
    async put(source: string, name: string, input: z.input<typeof accountInput>): Promise<SourceAccount> {
      const account = parseAccount(name)
      const { secrets } = parseInput(accountInput, input)
      const { owner, settings } = await findSource(source)
      if (!settings.accounts || settings.secretsFunction) {
        const reason = settings.accounts
          ? 'gets its accounts from a secrets function in code'
          : 'has no accounts. Set accounts: true on it first'
        throw new HookwellError('conflict', `The source "${nameOf(owner)}" ${reason}`)
      }
      if (settings.provider !== 'custom') compileSource(owner, { settings, secrets: { secrets } })

      const path = accountPath(owner, account)
      const [before] = await store.accountsByPath([path])
      const { provider } = settings
      const row =
        before?.provider === provider && isDeepStrictEqual(secretsOf(before), secrets)
          ? before
          : await store.putAccount(context.actor, {
              owner,
              account,
              provider,
              encrypted: keyring.encrypt({ secrets }, path),
            })
      sources.forget(path)
      return describe(row, settings)
    },

    async get(source: string, name: string): Promise<SourceAccount> {
      const account = parseAccount(name)
      const { owner, settings } = await findSource(source)
      const [row] = await store.accountsByPath([accountPath(owner, account)])
      if (!row) throw notFound('account', account)
      return describe(row, settings)
    },

    /** In the order of their names. Accounts that come from a `secrets` function are not listed. */
    async list(source: string, filter: z.input<typeof pageFilter> = {}): Promise<Page<SourceAccount>> {
      const { cursor, limit } = parseInput(pageFilter, filter)
      const after = readCursor(
        cursor,
        (text) => accountName.safeParse(Buffer.from(text, 'base64url').toString()).data,
      )
      const { owner, settings } = await findSource(source)
      const rows = await store.listAccounts(owner, after ?? '', limit + 1)
      const accounts = rows.map((row) => describe(row, settings))
      return toPage(accounts, limit, ({ account }) => Buffer.from(account).toString('base64url'))
    },

    /** Its URL then answers 404. Its events stay, and are still delivered. */
    async delete(source: string, name: string): Promise<void> {
      const account = parseAccount(name)
      const { owner } = await findSource(source)
      const found = await store.deleteAccount(context.actor, owner, account)
      sources.forget(accountPath(owner, account))
      if (!found) throw notFound('account', account)
    },
  }
}

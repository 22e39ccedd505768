import { existsSync } from 'node:fs'
import { Command } from 'commander'
import { keyFileOf, keysFromFile } from '../../config/key-file.js'
import { Keyring } from '../../config/keyring.js'
import { HookwellError, invalidInput } from '../../errors.js'
import type { Copied, Progress } from '../../store/copy/copy.js'
import { isPostgres } from '../../store/open.js'
import { namesOf, refuseQuoted, settingOption } from '../setting-option.js'
import { readSqliteDriver, sqliteDriverOption } from '../sqlite-driver.js'
import { example, notify, print, startProgress } from '../terminal.js'

interface Flags {
  from?: string
  to?: string
  encryptionKey?: string
  sqliteDriver?: string
}

/** Where the encryption key was, if anywhere. */
type KeyPlace = 'given' | 'file' | 'unknown'

/** In a log, progress is a line this often, and one at the end of each stage. */
const LOG_EVERY_MS = 5000
const HEADINGS = {
  copying: 'Copying rows',
  checking: 'Checking the copy',
  indexing: 'Indexing the log',
}

export const copyCommand = new Command('copy')
  .description('copy a stopped SQLite database into an empty PostgreSQL, and check the copy')
  .addOption(settingOption('--from <path>', 'the SQLite file, whose data is left as it is'))
  .addOption(settingOption('--to <url>', 'a postgres:// URL'))
  .addOption(settingOption('--encryption-key <keys>', 'checked against the data (default: from <path>.keys)'))
  .addOption(sqliteDriverOption())
  .addHelpText('after', example('hookwell copy --from hookwell.db --to postgres://localhost/shop'))
  .action(async (flags: Flags) => {
    refuseQuoted({ ...flags })
    const sqliteDriver = readSqliteDriver(flags.sqliteDriver)
    const [from, to] = [databaseIn(flags, 'from'), databaseIn(flags, 'to')]
    const { copyDatabase } = await import('../../store/copy/copy.js')
    const progress = showProgress()
    let keyPlace: KeyPlace = 'unknown'
    const copied = await copyDatabase({
      from,
      to,
      sqliteDriver,
      checkKeys(keyIds) {
        keyPlace = checkKeys(keyIds, flags.encryptionKey, from)
      },
      onProgress: progress.show,
    })
      .catch((error) => Promise.reject(underFlag('to', error)))
      .finally(progress.end)
    report(copied, from, keyPlace)
  })

/** The store calls either database `db`. */
function underFlag(flag: string, error: unknown): unknown {
  if (!(error instanceof HookwellError) || error.field !== 'db') return error
  return new HookwellError(error.code, error.message.replace('db', namesOf(flag)))
}

/** Errors never quote the value, which may hold a password. */
function databaseIn(flags: Flags, flag: 'from' | 'to'): string {
  const value = flags[flag]?.trim()
  const wanted = flag === 'to' ? 'a postgres:// URL' : 'the path of a SQLite file'
  if (!value) throw invalidInput(namesOf(flag), `is required, and is ${wanted}`)
  try {
    if (isPostgres(value) === (flag === 'to')) return value
  } catch {
    // It is neither, and the store's advice would offer both.
  }
  throw invalidInput(namesOf(flag), `must be ${wanted}`)
}

/** A server would refuse the copy without its key, and that is better learnt before the move. */
function checkKeys(keyIds: string[], flag: string | undefined, from: string): KeyPlace {
  const given = flag?.split(',').flatMap((key) => key.trim() || []) ?? []
  const place = given.length > 0 ? 'given' : existsSync(keyFileOf(from)) ? 'file' : 'unknown'
  if (place === 'unknown') return place
  const keys = place === 'given' ? given : keysFromFile(from, 'encryptionKey')
  const held = keys.map((key) => new Keyring([key]).keyId)
  if (keyIds.every((keyId) => held.includes(keyId))) return place
  const which = place === 'given' ? 'that was given' : `in ${keyFileOf(from)}`
  const remedy = `Give every key that it was last used with, as ${namesOf('encryptionKey')}.`
  throw new HookwellError(
    'wrong_encryption_key',
    `The encryption key ${which} does not open ${from}. ${remedy}`,
  )
}

function showProgress() {
  let current: Progress['stage'] | undefined
  let bar: ReturnType<typeof startProgress> | undefined
  let shownAt = 0
  return {
    show({ stage, done, total }: Progress): void {
      if (stage !== current) {
        bar?.end()
        notify(HEADINGS[stage])
        current = stage
        bar = stage === 'indexing' ? undefined : startProgress(total)
        shownAt = performance.now()
      }
      if (!process.stderr.isTTY && done < total && performance.now() - shownAt < LOG_EVERY_MS) return
      shownAt = performance.now()
      bar?.show(done)
    },
    end: () => bar?.end(),
  }
}

function report({ counts, otherTables }: Copied, from: string, keyPlace: KeyPlace): void {
  const rows = Object.values(counts).reduce((sum, count) => sum + count, 0)
  const keyFile = keyFileOf(from)
  const aboutKey = {
    given: 'Keep the encryption key that this command had, as HOOKWELL_ENCRYPTION_KEY. It opens the data.',
    file: `Set HOOKWELL_ENCRYPTION_KEY to its value in ${keyFile}. It opens the data.`,
    unknown: `Set HOOKWELL_ENCRYPTION_KEY to the key that ${from} was used with. None was given or found, so it was not checked.`,
  }
  print(`Copied and checked ${rows} rows. Events: ${counts.events}. Unfinished deliveries: ${counts.queue}.`)
  if (otherTables.length > 0) print(`Not copied, since they are not Hookwell's: ${otherTables.join(', ')}.`)
  print('')
  print('Next:')
  print(`1. ${aboutKey[keyPlace]}`)
  print(
    `2. For a server, set HOOKWELL_API_KEY as before${existsSync(keyFile) ? `, or to its value in ${keyFile}` : ''}. With PostgreSQL, no key is generated or read from a .keys file.`,
  )
  print('3. Start Hookwell with the PostgreSQL URL as its db, and its other settings as they were.')
  print(
    `4. Keep ${from} as a backup, and start nothing on it: it would send the unfinished deliveries again.`,
  )
}

import { Command } from 'commander'
import { invalidInput } from '../../errors.js'
import { emptyDb, migrationSql, openStore } from '../../store/open.js'
import { inTermsOfFlags } from '../server-settings.js'
import { refuseQuoted, settingOption } from '../setting-option.js'
import { readSqliteDriver, sqliteDriverOption } from '../sqlite-driver.js'
import { example } from '../terminal.js'

export const migrateCommand = new Command('migrate')
  .description("bring the database's schema up to date")
  .addOption(settingOption('--db <path-or-url>', 'a SQLite file or a postgres:// URL').default('hookwell.db'))
  .addOption(sqliteDriverOption())
  .option('--sql', 'print every migration for this kind of database, and change nothing')
  .option('--pending', 'with --sql, print only the steps that this database lacks')
  .addHelpText('after', example('hookwell migrate --db postgres://localhost/shop'))
  .action(async (flags: { db: string; sqliteDriver?: string; sql?: boolean; pending?: boolean }) => {
    const { db, sql, pending = false } = flags
    const sqliteDriver = readSqliteDriver(flags.sqliteDriver)
    refuseQuoted({ db })
    const database = db.trim()
    if (database === '') throw inTermsOfFlags(emptyDb())
    if (pending && !sql)
      throw invalidInput('--pending', 'goes with --sql; without it, migrating is always only what is pending')
    if (sql) return void process.stdout.write(await migrationSql(database, { pending, sqliteDriver }))
    const store = await openStore(database, {
      migrate: true,
      sqliteDriver,
      clock: undefined,
      warn: console.error,
    })
    await store.close()
    console.log('The schema is up to date.')
  })

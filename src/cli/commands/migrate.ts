import { Command } from 'commander'
import { migrationSql, openStore } from '../../store/open.js'
import { refuseQuoted, settingOption } from '../setting-option.js'
import { example } from '../terminal.js'

export const migrateCommand = new Command('migrate')
  .description("bring the database's schema up to date")
  .addOption(settingOption('--db <path-or-url>', 'a SQLite file or a postgres:// URL').default('hookwell.db'))
  .option('--sql', 'print every migration for this kind of database, and change nothing')
  .addHelpText('after', example('hookwell migrate --db postgres://localhost/shop'))
  .action(async ({ db, sql }: { db: string; sql?: boolean }) => {
    refuseQuoted({ db })
    const database = db.trim() || 'hookwell.db'
    if (sql) return void process.stdout.write(await migrationSql(database))
    const store = await openStore(database, { migrate: true, clock: undefined })
    await store.close()
    console.log('The schema is up to date.')
  })

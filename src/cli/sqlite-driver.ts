import { SQLITE_DRIVERS } from '../store/open.js'
import { choice, parseInput } from '../values/input.js'
import { settingOption } from './setting-option.js'

// For the commands that open a database without starting a server.

export const sqliteDriverOption = () =>
  settingOption('--sqlite-driver <name>', 'better-sqlite3, or node for node:sqlite')

export const readSqliteDriver = (given: string | undefined) =>
  parseInput(choice(SQLITE_DRIVERS), given?.trim() || 'better-sqlite3', { name: '--sqlite-driver' })

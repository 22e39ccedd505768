import { Command } from 'commander'
import { VERSION } from '../version.js'
import { keygenCommand } from './commands/keygen.js'
import { migrateCommand } from './commands/migrate.js'
import { serveCommand } from './commands/serve.js'

export const program = new Command('hookwell')
  .description('Send and receive webhooks, and lose none.')
  .version(VERSION)
  .addCommand(serveCommand)
  .addCommand(migrateCommand)
  .addCommand(keygenCommand)

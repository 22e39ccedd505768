import type { Migration } from '../../../migration.js'
import { exchange } from './exchange.js'
import { insertEvents } from './insert-events.js'
import { publish } from './publish.js'
import { publishChecks } from './publish-checks.js'
import { support } from './support.js'
import { tables } from './tables.js'

export const firstSchema: Migration = {
  breaking: false,
  sql: [tables, support, insertEvents, publishChecks, publish, exchange].join(''),
}

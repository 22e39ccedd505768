import type { Migration } from '../../../migration.js'
import { tenantNames } from '../../../migration-003-names.js'
import { delivering } from './delivering.js'
import { grants } from './grants.js'
import { receiving } from './receiving.js'

/** Breaking, because a process of format 2 would go on giving the answers that this format corrects. */
export const guarantees: Migration = {
  breaking: true,
  sql: [receiving, delivering, tenantNames('hookwell.'), grants].join(''),
}

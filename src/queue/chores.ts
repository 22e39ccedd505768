import type { Chore } from '../jobs/maintenance.js'
import { MINUTE, SECOND } from '../values/duration.js'
import type { SubjectCursor } from './disciplines/subject/sql.js'

export const recallFarRetries: Chore = {
  name: 'clock',
  everyMs: () => MINUTE,
  async *steps({ store }) {
    while (await store.recallFarRetries()) yield
  },
}

export const repairSubjects: Chore = {
  name: 'subjects',
  everyMs: () => 20 * SECOND,
  async *steps({ store }) {
    let after: SubjectCursor | undefined = { endpoint: 0, orderKey: '' }
    for (; after; yield) after = await store.repairSubjects(after)
  },
}

export const vacuumQueue: Chore = {
  name: 'vacuum',
  everyMs: () => 5 * SECOND,
  async *steps({ store }) {
    yield await store.vacuumQueue()
  },
}

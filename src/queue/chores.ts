import type { Chore } from '../jobs/maintenance.js'
import { MINUTE, SECOND } from '../values/duration.js'

export const recallFarRetries: Chore = {
  name: 'clock',
  everyMs: () => MINUTE,
  async *steps({ store }) {
    while (await store.recallFarRetries()) yield
  },
}

export const vacuumQueue: Chore = {
  name: 'vacuum',
  everyMs: () => 5 * SECOND,
  async *steps({ store }) {
    yield await store.vacuumQueue()
  },
}

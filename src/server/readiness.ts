import { randomUUID } from 'node:crypto'
import type { Context } from '../context.js'

const DEADLINE_MS = 3000
const WRITE_EVERY_MS = 1000

const NO_ANSWER = 'The database does not answer.'
const NO_WRITES = 'The database does not accept writes. It may be read-only, or its disk may be full.'
const DISK_FULL = "An event could not be stored just now, because the database's disk is full."

/**
 * Makes the check behind `/readyz`, which resolves with what is wrong with the database, if anything.
 * Probes need no key, so those that overlap share one check, and at most one in each second writes.
 */
export function createDatabaseCheck({ store, writer }: Context): () => Promise<string | undefined> {
  let running: Promise<string | undefined> | undefined
  let writeFault: string | undefined
  let nextWriteAt = 0

  async function check(): Promise<string | undefined> {
    if (!(await store.readMeta('key_id').catch(() => undefined))) return NO_ANSWER
    // The small write below may still fit where events do not.
    if (writer.isDiskFull) return DISK_FULL
    if (performance.now() < nextWriteAt) return writeFault
    // The value is new each time, because the store skips a write that changes nothing.
    writeFault = await store.writeMeta('ready_check', randomUUID()).then(
      () => undefined,
      () => NO_WRITES,
    )
    nextWriteAt = performance.now() + WRITE_EVERY_MS
    return writeFault
  }

  return () => {
    // The deadline is shared too, so that probes cannot pile up behind a check that hangs.
    running ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, DEADLINE_MS, NO_ANSWER)
      void check().then((fault) => {
        clearTimeout(timer)
        running = undefined
        resolve(fault)
      })
    })
    return running
  }
}

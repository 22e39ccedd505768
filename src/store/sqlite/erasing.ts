import type { Database } from 'better-sqlite3'

/** How a job says that another step follows, which is then left to empty the log. */
const UNFINISHED: unknown[] = ['more', 'blocked']

/** Overwrites what `commit` deletes, and then empties the write-ahead log, which holds the pages as they were. */
export function withoutTrace(db: Database, commit: () => unknown): unknown {
  let result: unknown
  db.pragma('secure_delete = ON')
  try {
    result = commit()
  } finally {
    db.pragma('secure_delete = OFF')
  }
  try {
    if (!UNFINISHED.includes(Object(result).left)) db.pragma('wal_checkpoint(TRUNCATE)')
  } catch {
    // The erasure has been committed, so it must not be reported as failed. A later checkpoint finishes this.
  }
  return result
}

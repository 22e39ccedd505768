import pg from 'pg'
import { onTestFinished } from 'vitest'

const ROWS_READ = `select sum(pg_stat_get_xact_tuples_returned(oid))::integer as count
  from pg_class where relnamespace = 'hookwell'::regnamespace`

/** One session, which keeps its plans, and counts the rows and index entries that each statement reads. */
export function meteredPool(connectionString) {
  const pool = new pg.Pool({ connectionString, max: 1, idleTimeoutMillis: 0 })
  onTestFinished(() => pool.on('error', () => {}).end())
  const statements = []
  pool.on('connect', (client) => {
    const query = client.query.bind(client)
    const rowsRead = async () => (await query(ROWS_READ)).rows[0].count
    let open = false
    client.query = async (statement) => {
      open = /^begin/.test(statement.text) || (open && !/commit$/.test(statement.text))
      if (!statement.values || !statement.text.includes('hookwell.')) return query(statement)
      if (!open) await query('begin')
      const before = await rowsRead()
      const result = await query(statement)
      statements.push({ text: statement.text, rows: (await rowsRead()) - before })
      if (!open) await query('commit')
      return result
    }
  })
  return { pool, statements }
}
